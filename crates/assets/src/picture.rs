//! Image files to pixels.

use std::io::Cursor;

use gaggle_present::Pixels;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::{Source, SourceError, check_path};

/// The greatest width or height, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 8192;
/// The largest image file.
pub const MAX_IMAGE_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum AssetError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("`{path}` is {width} by {height} pixels, and the limit is {MAX_IMAGE_SIDE} a side")]
    TooLarge { path: String, width: u32, height: u32 },
    #[error("`{path}` cannot be read as a PNG or JPEG image: {why}")]
    Undecodable { path: String, why: String },
}

/// Decodes the PNG or JPEG at this path below `assets/`. Its bytes say which it is, whatever its name.
pub fn load_image(source: &dyn Source, asset: &str) -> Result<Pixels, AssetError> {
    check_path(asset)?;
    let path = format!("assets/{asset}");
    let bytes = source.read(&path, MAX_IMAGE_BYTES)?;
    let undecodable = |why: ImageError| AssetError::Undecodable { path: path.clone(), why: why.to_string() };

    let format = image::guess_format(&bytes).map_err(undecodable)?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(undecodable)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_IMAGE_SIDE {
        return Err(AssetError::TooLarge { path, width, height });
    }
    decode_upright(decoder).map_err(undecodable)
}

/// A camera stores its picture as the sensor lay, with a note of which way is up.
fn decode_upright(mut decoder: impl ImageDecoder) -> Result<Pixels, ImageError> {
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(Pixels { width: image.width(), height: image.height(), rgba: image.into_rgba8().into_raw() })
}
