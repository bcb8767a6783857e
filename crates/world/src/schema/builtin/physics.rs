//! Colliders, movers, bodies and joints.

components! {
    from super::logic::COMPONENTS_END, with schema;
}

events! {
    from super::logic::EVENTS_END, with schema;
}
