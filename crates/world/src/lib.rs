//! Schema, entities, columns, transactions, events and the spatial index.
