// One after another, since each draws with the CPU.

import "./joining.js";
import "./reloads.js";
import "./page.js";
import "./ui.js";
import "./exports.js";
import "./saves.js";
import "./storage.js";
import "./presses.js";
import "./art.js";
import "./looks.js";
import "./sound.js";
