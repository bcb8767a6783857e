// These need a network of their own, which scripts/private-network gives them.

import "./nat.js";
import "./hosting.js";
