//! Splits a WebAssembly module into streams that LZMA compresses better, and joins them again.
//!
//! Runs of instructions repeat far more often than their locals, offsets and labels do, so those operands have streams
//! of their own. The format is each stream in turn, after its length.

#[derive(Clone, Copy)]
enum Stream {
    /// Everything but the functions' bodies.
    Sections,
    /// The opcodes, and all the operands that have no other stream.
    Instructions,
    Labels,
    Locals,
    Offsets,
}

use Stream::{Instructions, Labels, Locals, Offsets, Sections};

const STREAMS: usize = Offsets as usize + 1;
const HEADER_BYTES: usize = 8;
const CODE_SECTION: u8 = 10;

/// Returns `None` unless [`join`] gives the same bytes back. That needs a module whose instructions `copy_body` knows,
/// and whose local indices and function sizes have no padding.
pub fn split(module: &[u8]) -> Option<Vec<u8>> {
    let mut splitter = Splitter { module, streams: Default::default(), recent: RecentLocals::default() };
    copy_module(&mut splitter)?;
    let mut bytes = Vec::new();
    for stream in &splitter.streams {
        write_sized(&mut bytes, stream);
    }
    (join(&bytes)? == module).then_some(bytes)
}

/// Returns `None` if the streams do not make up a module.
pub fn join(mut bytes: &[u8]) -> Option<Vec<u8>> {
    // The functions' sizes and the longer local indices add a little.
    let module = Vec::with_capacity(bytes.len() + bytes.len() / 16);
    let mut streams = [bytes; STREAMS];
    for stream in &mut streams {
        let len = read_number(&mut bytes)?;
        *stream = bytes.split_off(..len)?;
    }
    let mut joiner = Joiner { streams, module, recent: RecentLocals::default() };
    copy_module(&mut joiner)?;
    Some(joiner.module)
}

/// Copies from the module to the streams, or back. Both directions share one parser, so they cannot disagree.
trait Copier<'a> {
    /// What is left to read, and where to write it.
    fn source_and_target(&mut self, stream: Stream) -> (&mut &'a [u8], &mut Vec<u8>);

    /// The streams leave a function's size out, since its last `end` implies it.
    fn function(&mut self) -> Option<()>;

    fn local(&mut self) -> Option<()>;

    fn bytes(&mut self, stream: Stream, count: usize) -> Option<()> {
        let (source, target) = self.source_and_target(stream);
        target.extend(source.split_off(..count)?);
        Some(())
    }

    fn byte(&mut self, stream: Stream) -> Option<u8> {
        let (source, target) = self.source_and_target(stream);
        let byte = *source.split_off_first()?;
        target.push(byte);
        Some(byte)
    }

    /// Copies a LEB128 number of any width, signed or not.
    fn operand(&mut self, stream: Stream) -> Option<()> {
        while self.byte(stream)? >= 0x80 {}
        Some(())
    }

    /// Copies an unsigned LEB128 number, and returns it.
    fn number(&mut self, stream: Stream) -> Option<usize> {
        decode_number(|| self.byte(stream))
    }
}

fn copy_module<'a>(copier: &mut impl Copier<'a>) -> Option<()> {
    copier.bytes(Sections, HEADER_BYTES)?;
    while let Some(section) = copier.byte(Sections) {
        let size = copier.number(Sections)?;
        if section == CODE_SECTION {
            for _ in 0..copier.number(Sections)? {
                copier.function()?;
            }
        } else {
            copier.bytes(Sections, size)?;
        }
    }
    Some(())
}

/// Knows WebAssembly 2.0 without SIMD, and the instructions that C++ exceptions use.
fn copy_body<'a>(copier: &mut impl Copier<'a>) -> Option<()> {
    // Each declaration of locals is a count and a type.
    for _ in 0..copier.number(Instructions)? {
        copier.operand(Instructions)?;
        copier.byte(Instructions)?;
    }
    let mut open_blocks = 1_usize;
    while open_blocks > 0 {
        match copier.byte(Instructions)? {
            // unreachable, nop, else, return, catch_all, drop, select, arithmetic, ref.is_null
            0x00 | 0x01 | 0x05 | 0x0f | 0x19..=0x1b | 0x45..=0xc4 | 0xd1 => {}
            // block, loop, if, try
            0x02..=0x04 | 0x06 => {
                open_blocks += 1;
                copier.operand(Instructions)?;
            }
            // end
            0x0b => open_blocks -= 1,
            // delegate
            0x18 => {
                open_blocks -= 1;
                copier.operand(Labels)?;
            }
            // rethrow, br, br_if
            0x09 | 0x0c | 0x0d => copier.operand(Labels)?,
            // br_table
            0x0e => {
                for _ in 0..=copier.number(Instructions)? {
                    copier.operand(Instructions)?;
                }
            }
            // catch, throw, call, globals, tables, the memory's size, integer constants, ref.null, ref.func
            0x07 | 0x08 | 0x10 | 0x23..=0x26 | 0x3f..=0x42 | 0xd0 | 0xd2 => copier.operand(Instructions)?,
            // call_indirect, select with a type
            0x11 | 0x1c => {
                copier.operand(Instructions)?;
                copier.operand(Instructions)?;
            }
            // local.get, local.set, local.tee
            0x20..=0x22 => copier.local()?,
            // Loads and stores have an alignment and an offset.
            0x28..=0x3e => {
                copier.operand(Instructions)?;
                copier.operand(Offsets)?;
            }
            // f32.const, f64.const
            0x43 => copier.bytes(Instructions, 4)?,
            0x44 => copier.bytes(Instructions, 8)?,
            // Saturating conversions, and the bulk operations on memories and tables.
            0xfc => {
                let operands = match copier.number(Instructions)? {
                    0..=7 => 0,
                    9 | 11 | 13 | 15..=17 => 1,
                    8 | 10 | 12 | 14 => 2,
                    _ => return None,
                };
                for _ in 0..operands {
                    copier.operand(Instructions)?;
                }
            }
            _ => return None,
        }
    }
    Some(())
}

struct Splitter<'a> {
    module: &'a [u8],
    streams: [Vec<u8>; STREAMS],
    recent: RecentLocals,
}

impl<'a> Copier<'a> for Splitter<'a> {
    fn source_and_target(&mut self, stream: Stream) -> (&mut &'a [u8], &mut Vec<u8>) {
        (&mut self.module, &mut self.streams[stream as usize])
    }

    fn function(&mut self) -> Option<()> {
        read_number(&mut self.module)?;
        self.recent.0.clear();
        copy_body(self)
    }

    fn local(&mut self) -> Option<()> {
        let rank = self.recent.encode(read_number(&mut self.module)?.try_into().ok()?)?;
        write_number(&mut self.streams[Locals as usize], rank);
        Some(())
    }
}

struct Joiner<'a> {
    streams: [&'a [u8]; STREAMS],
    module: Vec<u8>,
    recent: RecentLocals,
}

impl<'a> Copier<'a> for Joiner<'a> {
    fn source_and_target(&mut self, stream: Stream) -> (&mut &'a [u8], &mut Vec<u8>) {
        (&mut self.streams[stream as usize], &mut self.module)
    }

    fn function(&mut self) -> Option<()> {
        let start = self.module.len();
        self.recent.0.clear();
        copy_body(self)?;
        let body = self.module.split_off(start);
        write_sized(&mut self.module, &body);
        Some(())
    }

    fn local(&mut self) -> Option<()> {
        let local = self.recent.decode(read_number(&mut self.streams[Locals as usize])?.try_into().ok()?);
        write_number(&mut self.module, local.into());
        Some(())
    }
}

/// Move-to-front coding of one function's locals: code that differs only in which locals it uses gets the same ranks.
/// The list starts as 0, 1, 2 and so on, and is only as long as it has needed to be.
#[derive(Default)]
struct RecentLocals(Vec<u16>);

impl RecentLocals {
    fn encode(&mut self, local: u16) -> Option<usize> {
        self.grow_to(local);
        let rank = self.0.iter().position(|&it| it == local)?;
        self.move_to_front(rank);
        Some(rank)
    }

    fn decode(&mut self, rank: u16) -> u16 {
        self.grow_to(rank);
        self.move_to_front(rank.into())
    }

    fn grow_to(&mut self, last: u16) {
        while self.0.len() <= last.into() {
            self.0.push(self.0.len() as u16);
        }
    }

    fn move_to_front(&mut self, rank: usize) -> u16 {
        // Most ranks are tiny, so this loop is faster than a call to move memory.
        let mut carried = self.0[rank];
        for local in &mut self.0[..=rank] {
            std::mem::swap(local, &mut carried);
        }
        carried
    }
}

/// Decodes unsigned LEB128, as WebAssembly writes a `u32`.
fn decode_number(mut next_byte: impl FnMut() -> Option<u8>) -> Option<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = next_byte()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn read_number(source: &mut &[u8]) -> Option<usize> {
    decode_number(|| source.split_off_first().copied())
}

fn write_number(target: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        target.push(number as u8 | 0x80);
        number >>= 7;
    }
    target.push(number as u8);
}

fn write_sized(target: &mut Vec<u8>, bytes: &[u8]) {
    write_number(target, bytes.len());
    target.extend(bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &[u8] = b"\0asm\x01\0\0\0";

    const BODY: &[u8] = &[
        1, 0xac, 0x02, 0x7f, // 300 locals
        0x02, 0x40, // block
        0x20, 0x82, 0x01, // local.get 130
        0x28, 2, 0x90, 0x01, // i32.load offset=144
        0x22, 0x82, 0x01, // local.tee 130
        0x0d, 0,    // br_if 0
        0x0b, // end
        0x43, 0x0b, 0x0b, 0x0b, 0x0b, // f32.const
        0x1a, // drop
        0x20, 0,    // local.get 0
        0x0b, // end
    ];

    /// A code section, and a custom section after it.
    fn module_of(bodies: &[&[u8]]) -> Vec<u8> {
        let mut code = vec![bodies.len() as u8];
        for body in bodies {
            write_sized(&mut code, body);
        }
        let mut module = [HEADER, &[CODE_SECTION]].concat();
        write_sized(&mut module, &code);
        module.extend([0, 2, 1, b'x']);
        module
    }

    #[test]
    fn labels_locals_and_offsets_have_streams_of_their_own() {
        let module = module_of(&[BODY, BODY]);
        let streams = split(&module).unwrap();
        let labels = [2, 0, 0].as_slice();
        let locals = &[8, 0x82, 0x01, 0, 1, 0x82, 0x01, 0, 1];
        let offsets = &[4, 0x90, 0x01, 0x90, 0x01];
        assert!(streams.ends_with(&[labels, locals, offsets].concat()), "{streams:x?}");
        assert_eq!(join(&streams), Some(module));
    }

    #[test]
    fn a_module_that_would_not_come_back_the_same_is_refused() {
        let simd = [0, 0xfd, 0x0f, 0x0b];
        let padded_local = [0, 0x20, 0x80, 0, 0x0b];
        assert_eq!(split(&module_of(&[&simd])), None);
        assert_eq!(split(&module_of(&[&padded_local])), None);
    }

    #[test]
    fn damaged_streams_cause_no_panic() {
        let module = module_of(&[BODY]);
        let streams = split(&module).unwrap();
        for at in 0..streams.len() {
            assert_eq!(join(&streams[..at]), None);
            for byte in (0..=u8::MAX).filter(|&byte| byte != streams[at]) {
                let mut damaged = streams.clone();
                damaged[at] = byte;
                assert_ne!(join(&damaged).as_ref(), Some(&module));
            }
        }
    }
}
