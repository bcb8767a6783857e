//! `gaggle render`, for a sound file or an audio graph.

use std::collections::BTreeSet;
use std::path::Path;

use gaggle::assets::{AssetFiles, MAX_FILE_BYTES};
use gaggle::audio::Conductor;
use gaggle::catalog::Catalog;
use gaggle::present::{AssetId, Bus, Files, Order, SoundCommand, SoundId, SoundSource, Soundscape};
use gaggle::world::Term;
use hound::{SampleFormat, WavSpec, WavWriter};

use super::Failure;

/// A WAV file holds 4 GiB, which is a little more.
pub const MOST_SECONDS: u16 = 6 * 3600;
const RATE: u32 = 48_000;
const FORMAT: WavSpec =
    WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };

pub fn file(
    files: &AssetFiles,
    catalog: &Catalog,
    asset: u32,
    out: &Path,
    seconds: Option<u16>,
) -> Result<(), Failure> {
    let scape = Soundscape { buses: Bus::built_in(), graphs: Vec::new() };
    record(&scape, SoundSource::File(AssetId(asset)), (files, catalog), out, seconds)
}

/// The game is the folder above the graph's.
pub fn graph(folder: &Path, file: &Path, out: &Path, seconds: Option<u16>) -> Result<(), Failure> {
    let misplaced = || Failure::fault(format_args!("`{}` is not in the `audio/` of a game", file.display()));
    file.metadata()
        .map_err(|cause| Failure::fault(format_args!("`{}` cannot be read: {cause}", file.display())))?;
    if !folder.canonicalize().is_ok_and(|folder| folder.ends_with("audio")) {
        return Err(misplaced());
    }
    let project = super::game::load(&folder.join(".."))?.project;
    let choice =
        file.file_stem().and_then(|name| project.schema.terms(Term::AudioGraph).find(name.to_str()?));
    let (scape, choice) = project.soundscape().zip(choice).ok_or_else(misplaced)?;
    let source = SoundSource::Graph(choice as usize - 1);
    if scape.graph(source).is_for_a_bus() {
        return Err(Failure::fault("that graph holds a bus's effects, and makes no sound of its own"));
    }
    record(
        scape,
        source,
        (&AssetFiles::of_game(project.source.clone()), project.schema.catalog()),
        out,
        seconds,
    )
}

fn record(
    scape: &Soundscape,
    source: SoundSource,
    (files, catalog): (&AssetFiles, &Catalog),
    out: &Path,
    seconds: Option<u16>,
) -> Result<(), Failure> {
    if out.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("wav")) {
        return Err(Failure::Usage(
            "a sound is written as a WAV file; give -o a name that ends in .wav".into(),
        ));
    }
    let (graph, sound, (mut conductor, mut mixer)) = (scape.graph(source), SoundId(1), Conductor::new(RATE));
    conductor.obey(SoundCommand::Setup(scape.clone()));
    for asset in BTreeSet::from_iter(graph.files().flat_map(Files::all)) {
        let (name, known) = (catalog.name(asset.0), catalog.sound(asset.0));
        let bytes = known.map(|_| files.read(name, MAX_FILE_BYTES).map(Into::into)).transpose();
        let bytes = bytes.map_err(|why| Failure::fault(format_args!("`{}` {why}", files.path(name))))?;
        let is_short = known.is_some_and(|sound| sound.is_short());
        conductor.obey(SoundCommand::Load { asset, name: files.path(name), bytes, is_short });
    }
    conductor.obey(SoundCommand::Play(sound, Order::new(source, graph.bus.unwrap_or(Bus::EFFECTS))));

    let unwritable = |cause| Failure::fault(format_args!("`{}` cannot be written: {cause}", out.display()));
    let mut wav = WavWriter::create(out, FORMAT).map_err(unwritable)?;
    let seconds = seconds.unwrap_or(if graph.is_endless(false) { 10 } else { MOST_SECONDS });
    let (mut written, mut length, mut block) = (0, u64::from(seconds) * u64::from(RATE), [[0.0; 2]; 512]);
    while written < length {
        conductor.catch_up();
        mixer.mix(block.as_flattened_mut(), 2);
        length = conductor.length(sound).map_or(length, |frames| frames.min(length));
        let frames = &block[..block.len().min((length - written) as usize)];
        let mut samples = frames.as_flattened().iter().map(|sample| (sample * 32_768.0).round() as i16);
        samples.try_for_each(|sample| wav.write_sample(sample)).map_err(unwritable)?;
        written += frames.len() as u64;
    }
    wav.finalize().map_err(unwritable)?;
    conductor.take_problems().into_iter().next().map_or(Ok(()), |problem| Err(Failure::fault(problem)))
}
