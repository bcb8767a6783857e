//! `gaggle join`, and the arguments that `bots` shares with it.

use gaggle::host::{GameLink, Home, RemoteGame, Session};
use gaggle::transport::Transport;

use super::failure::Failure;
use super::relay_argument::RelayArgument;
use super::screen::{Screen, ScreenArguments};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    server: ServerArguments,
    /// Your name in the game; the same name comes back as the same player [default: Guest 1, Guest 2, ...]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    screen: ScreenArguments,
}

#[derive(clap::Args)]
pub struct ServerArguments {
    /// The link that `host` or `serve` printed, or with --relay the code
    // Parsed later, since the parser's errors would repeat it, secret and all.
    #[arg(value_name = "LINK_OR_CODE")]
    link: String,
    #[command(flatten)]
    relay: RelayArgument,
    #[command(flatten)]
    joining: JoiningArguments,
}

#[derive(Clone, clap::Args)]
pub struct JoiningArguments {
    /// The code of a room, which opens if it is not open [default: any room with space]
    #[arg(long, value_name = "CODE")]
    room: Option<String>,
    /// A JWT, for a game with accounts
    #[arg(long, env = "GAGGLE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The network transport to use
    #[arg(long, value_enum, default_value = "auto")]
    transport: TransportChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TransportChoice {
    /// QUIC or, through a relay, WebRTC; or a WebSocket where UDP does not get through
    Auto,
    Quic,
    Websocket,
}

impl ServerArguments {
    pub fn fetch(&self, home: &Home) -> Result<RemoteGame, Failure> {
        self.joining.fetch(&self.link, self.relay.or(None).as_deref(), home)
    }
}

impl JoiningArguments {
    pub fn fetch(&self, link: &str, relay: Option<&str>, home: &Home) -> Result<RemoteGame, Failure> {
        let mut link = GameLink::parse(link, relay).map_err(|error| Failure::Usage(error.to_string()))?;
        let [link_room, link_token] = link.room_and_token_mut();
        if let Some(room) = &self.room {
            link_room.clone_from(room);
        }
        if let Some(token) = &self.token {
            *link_token = token.trim().into();
        }
        let transport = match self.transport {
            TransportChoice::Auto => None,
            TransportChoice::Quic => Some(Transport::Quic),
            TransportChoice::Websocket => Some(Transport::WebSocket),
        };
        Ok(RemoteGame::fetch(link, transport, home)?)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    arguments.screen.check()?;
    let home = Home::of_user()?;
    let remote = arguments.server.fetch(&home)?;
    let screen = Screen::new(&arguments.screen, &remote.game, 1);
    screen.play(Session::join(&remote, arguments.name.as_deref(), &home)?)
}
