//! Parents, animations, and what an entity is waiting for.

components! {
    from super::basics::COMPONENTS_END, with schema;
}

events! {
    from super::basics::EVENTS_END, with schema;
}
