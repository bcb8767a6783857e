//! A 2D game engine in which every game is multiplayer from its first line.
