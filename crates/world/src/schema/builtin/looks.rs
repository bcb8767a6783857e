//! How entities look, beyond plain shapes and sprites.

components! {
    from super::physics::COMPONENTS_END, with schema;
}

events! {
    from super::physics::EVENTS_END, with schema;
}
