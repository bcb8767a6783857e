//! The window, the input devices and the main loop.
