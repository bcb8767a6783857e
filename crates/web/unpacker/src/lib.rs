//! Decompresses the engine. It is downloaded as LZMA, which is 30% smaller than any format that a page can decompress by itself.

mod streams;

pub use streams::{join, split};

/// Undoes LZMA, and then [`split`]. Returns `None` if the data is damaged.
#[cfg(target_family = "wasm")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    use std::io::Read;

    let mut streams = Vec::new();
    lzma_rust2::LzmaReader::new_mem_limit(packed, u32::MAX, None).ok()?.read_to_end(&mut streams).ok()?;
    join(&streams)
}
