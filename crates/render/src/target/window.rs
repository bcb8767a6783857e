//! A surface in a window.

use std::fmt::Debug;
use std::sync::Arc;

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};
use wgpu::{CreateSurfaceError, Instance, InstanceDescriptor, Surface};

/// A window of any windowing library.
pub type Target = Arc<dyn Window>;

pub trait Window: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static {}

impl<T: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static> Window for T {}

pub async fn instance(window: &Target) -> Instance {
    Instance::new(InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())))
}

pub fn surface(instance: &Instance, window: &Target) -> Result<Surface<'static>, CreateSurfaceError> {
    instance.create_surface(window.clone())
}
