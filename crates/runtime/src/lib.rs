//! Turns a project into a server or a client.
