//! QR codes.

use std::sync::Arc;

use gaggle_present::Rect;
use glam::vec2;
use qrcodegen::QrCodeEcc;

use crate::style::WidgetPart;
use crate::tree::{NodeContent, WidgetRole};
use crate::{Ui, WidgetOptions};

/// The light margin that the standard asks for on each side, in modules.
const QUIET_ZONE: usize = 4;
/// A code takes hundreds of shapes, and far longer to encode than another widget takes to lay out.
const MAX_PER_FRAME: usize = 16;
const MAX_BYTES: usize = 1024;

/// Returns the number of modules along a side, and whether each is dark, row by row. The quiet zone is not included.
/// `None` if the text is too long for a QR code.
pub fn qr_modules(text: &str) -> Option<(usize, Vec<bool>)> {
    // A screen has no smudges, so larger modules help more than more error correction.
    let code = qrcodegen::QrCode::encode_binary(text.as_bytes(), QrCodeEcc::Low).ok()?;
    let side = code.size();
    Some((side as usize, (0..side * side).map(|at| code.get_module(at % side, at / side)).collect()))
}

/// A text's code, ready to paint.
pub(crate) struct QrCode {
    text: String,
    side: usize,
    /// Each row's stretches of dark modules, in modules from the corner of the quiet zone.
    pub dark_runs: Vec<Rect>,
}

impl QrCode {
    fn new(text: &str) -> Option<Self> {
        let (side, modules) = qr_modules(text)?;
        let mut dark_runs = Vec::new();
        for (y, row) in modules.chunks(side).enumerate() {
            let mut corner = vec2(QUIET_ZONE as f32, (QUIET_ZONE + y) as f32);
            for run in row.chunk_by(|left, right| left == right) {
                if run[0] {
                    dark_runs.push(Rect::at(corner, vec2(run.len() as f32, 1.0)));
                }
                corner.x += run.len() as f32;
            }
        }
        Some(Self { text: text.into(), side, dark_runs })
    }

    pub fn side_with_quiet_zone(&self) -> usize {
        self.side + 2 * QUIET_ZONE
    }

    /// Its size when the game gives none: the least that has whole modules and is as high as ten lines of text.
    pub fn natural_size(&self, text_size: f32) -> f32 {
        let side = self.side_with_quiet_zone() as f32;
        (10.0 * text_size / side).ceil() * side
    }
}

impl Ui {
    /// Fails unless a QR code of this text can be declared now. The error is worded to follow the call's name.
    pub fn admit_qr_code(&self, text: &str) -> Result<(), String> {
        if text.len() > MAX_BYTES {
            return Err(format!("takes at most {MAX_BYTES} bytes, not {}", text.len()));
        }
        if self.qr_codes >= MAX_PER_FRAME {
            return Err(format!("goes over the limit of {MAX_PER_FRAME} QR codes in a frame"));
        }
        Ok(())
    }

    /// Shows nothing if [`Ui::admit_qr_code`] fails.
    pub fn qr_code(&mut self, text: &str, options: &WidgetOptions) {
        if self.admit_qr_code(text).is_err() {
            return;
        }
        self.qr_codes += 1;
        let id = self.identify(options);
        let cached = &mut self.remember(id).qr_code;
        if cached.as_ref().is_none_or(|code| code.text != text) {
            *cached = QrCode::new(text).map(Arc::new);
        }
        if let Some(code) = cached.clone() {
            self.add(id, WidgetPart::QrCode, WidgetRole::Inert, options, false).content =
                NodeContent::QrCode(code);
        }
    }
}
