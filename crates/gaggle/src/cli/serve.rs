//! `gaggle serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use gaggle::Game;
use gaggle::host::{AgonesSidecar, HostThread, Hosting, Metrics, Precheck, Saves, Tools, publish_metrics};
use gaggle::transport::{StatusPort, Url};

use super::failure::Failure;
use super::game::GameArguments;
use super::hosting::{HostingArguments, listen, listen_failure};
use super::process::print_line;
use super::relay_argument::RelayArgument;
use super::signals::{reload_on_signal, stop_on_signals, wait_for};
use super::storage::StorageArguments;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    serving: ServingArguments,
    #[command(flatten)]
    storage: StorageArguments,
    /// Reload the game whenever its files are saved
    #[arg(long)]
    watch: bool,
}

/// The arguments that an exported server takes too.
#[derive(clap::Args)]
pub struct ServingArguments {
    #[command(flatten)]
    hosting: HostingArguments,
    #[command(flatten)]
    relay: RelayArgument,
    /// The most rooms that players can open
    #[arg(long, value_name = "N", default_value_t = Hosting::MAX_ROOMS, value_parser = clap::value_parser!(u16).range(1..=4096))]
    max_rooms: u16,
    /// Where to serve /healthz and /metrics [default: port 7461 on loopback, or a free one if --bind picks its own]
    #[arg(long, value_name = "ADDRESS:PORT")]
    metrics: Option<SocketAddr>,
    /// The URL of this one server, if --public-url leads to any server of a fleet
    #[arg(long, value_name = "URL")]
    own_url: Option<Url>,
    /// How long the rest of a fleet waits for this server before it takes its rooms
    #[arg(long, value_name = "N", default_value_t = Saves::LEASE.as_secs(), value_parser = clap::value_parser!(u64).range(1..=100))]
    lease_seconds: u64,
    /// On SIGTERM, open no more rooms, and give players this long to finish
    #[arg(long, value_name = "N", default_value_t = 0)]
    drain_seconds: u32,
}

impl ServingArguments {
    /// Several servers on one machine cannot all have the default port, so failing to get it is only a warning.
    fn publish(&self, metrics: &Arc<Metrics>) -> Result<Option<StatusPort>, Failure> {
        let port = if self.hosting.bind.is_some_and(|bind| bind.port() == 0) {
            0
        } else {
            Hosting::DEFAULT_PORT + 1
        };
        let address = self.metrics.unwrap_or((Ipv4Addr::LOCALHOST, port).into());
        match publish_metrics(metrics.clone(), address).map_err(|cause| {
            format!("cannot serve metrics on {address}: {cause}; choose another with --metrics")
        }) {
            Ok(port) => {
                tracing::info!("/healthz and /metrics are at {}", port.address);
                Ok(Some(port))
            }
            Err(why) if self.metrics.is_some() => Err(Failure::fault(why)),
            Err(why) => {
                tracing::warn!("{why}");
                Ok(None)
            }
        }
    }
}

pub fn run(
    Arguments { game, serving, storage, watch }: &Arguments,
    precheck: Option<Precheck>,
) -> Result<(), Failure> {
    serve(game.load(None)?, serving, |loaded, lease| {
        Ok(Tools {
            watches: *watch,
            reload_flag: Some(reload_on_signal()),
            precheck,
            ..storage.tools(loaded, &game.dir, lease)?
        })
    })
}

/// `tools` opens the saves, with a lease of the given length.
pub fn serve(
    game: Game,
    arguments: &ServingArguments,
    tools: impl FnOnce(&Game, Duration) -> Result<Tools, Failure>,
) -> Result<(), Failure> {
    let relay = arguments.relay.or(game.project.settings.relay.as_deref());
    let mut hosting = arguments.hosting.hosting(relay, || Ipv4Addr::LOCALHOST.into())?;
    if let Some(relay) = &mut hosting.relay {
        relay.is_dedicated = true;
    }
    let sidecar = AgonesSidecar::find()?;
    let own_url = arguments.own_url.clone().or_else(|| Some(sidecar.as_ref()?.address.clone()));
    let tools = tools(&game, Duration::from_secs(arguments.lease_seconds))?;
    let listen_server =
        listen(&game, Hosting { max_rooms: arguments.max_rooms.into(), own_url, ..hosting }, &tools)
            .map_err(listen_failure)?;
    let lines = listen_server.lines();
    let stops = Arc::default();
    let mut host = HostThread::serve(game, listen_server, tools)?;
    stop_on_signals(&stops);
    let _status = arguments.publish(&host.metrics)?;
    let _heartbeat = sidecar.map(|sidecar| sidecar.start_heartbeat(host.metrics.clone())).transpose()?;
    print_line(lines.join("\n"));
    wait_for(&stops);
    if host.stop(Duration::from_secs(arguments.drain_seconds.into())) {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}
