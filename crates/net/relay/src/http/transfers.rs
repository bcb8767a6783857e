//! `files/HASH`: a guest downloads a file with the game's code, and the host uploads one that the relay has asked for.

use std::net::IpAddr;
use std::time::Duration;

use data_encoding::HEXLOWER;
use gaggle_peer::signal::FromRelay;
use gaggle_peer::{Code, Failure};
use gaggle_transport::http_server::{Response, bearer_token, error_response, resource_response, set_header};
use gaggle_transport::{Resource, limits};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::{Request, StatusCode, header};
use tokio::sync::watch;
use tokio::time::timeout;

use super::RelayHandler;
use crate::files::FileAnswer;
use crate::state::HostState;

/// How long a download waits for the host's upload. It is less than a client waits, which then asks again.
const UPLOAD_WAIT: Duration = Duration::from_secs(8);
/// This much of each upload needs no space, so that large uploads never hold up other games' scripts.
const FREE_UPLOAD_BYTES: usize = 128 << 10;

type Refusal = (StatusCode, String);

fn refusal(status: StatusCode, why: impl ToString) -> Refusal {
    (status, why.to_string())
}

fn not_yet() -> Refusal {
    refusal(StatusCode::SERVICE_UNAVAILABLE, "the host has not sent the file yet; try again")
}

/// A game that is unknown may be on its way back to a relay that has restarted, so that is worth another try.
fn of_failure(failure: Failure) -> Refusal {
    let status = if failure == Failure::UnknownCode {
        StatusCode::SERVICE_UNAVAILABLE
    } else {
        StatusCode::TOO_MANY_REQUESTS
    };
    refusal(status, failure)
}

fn code_of(text: Option<&str>) -> Result<Code, Refusal> {
    text.and_then(|text| text.parse().ok())
        .ok_or_else(|| refusal(StatusCode::FORBIDDEN, "a file needs its game's code"))
}

impl RelayHandler {
    pub(super) async fn download(
        &self,
        request: &Request<Incoming>,
        origin: IpAddr,
        hash: blake3::Hash,
    ) -> Response {
        let file = match self.find_file(bearer_token(request), origin, hash).await {
            Ok(file) => file,
            Err((status, why)) => return error_response(status, &why),
        };
        // The bytes are a stranger's, so no browser may take them for a page or a script.
        let mut response = resource_response(&file, request);
        set_header(&mut response, header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'");
        set_header(&mut response, header::CONTENT_DISPOSITION, "attachment");
        response
    }

    async fn find_file(
        &self,
        token: Option<&str>,
        origin: IpAddr,
        hash: blake3::Hash,
    ) -> Result<Resource, Refusal> {
        let code = code_of(token)?;
        let mut answer = self.ask_for_file(code, origin, hash)?;
        let answered =
            timeout(UPLOAD_WAIT, answer.wait_for(|answer| !matches!(answer, FileAnswer::Pending))).await;
        let file = match answered.ok().and_then(Result::ok).as_deref() {
            Some(FileAnswer::Found(file)) => file.clone(),
            Some(FileAnswer::Missing) => {
                return Err(refusal(
                    StatusCode::NOT_FOUND,
                    "the host does not have the file, or it is too large for this relay",
                ));
            }
            Some(FileAnswer::Pending) | None => return Err(not_yet()),
        };
        let mut state = self.state.lock();
        let payer = state.games.get(&code).ok_or_else(not_yet)?.origin;
        if !state.quotas.spend(self.state.now(), payer, file.stored_bytes()) {
            return Err(of_failure(Failure::OverQuota));
        }
        state.counters.download_bytes += file.stored_bytes() as u64;
        Ok(file)
    }

    fn ask_for_file(
        &self,
        code: Code,
        origin: IpAddr,
        hash: blake3::Hash,
    ) -> Result<watch::Receiver<FileAnswer>, Refusal> {
        let now = self.state.now();
        let hash = hash.into();
        let mut state = self.state.lock();
        state.find_game(now, origin, code).map_err(of_failure)?;
        if let Some(file) = state.files.get(&hash) {
            return Ok(watch::channel(FileAnswer::Found(file)).1);
        }
        if let Some(answer) = state.files.pending(code, hash) {
            return Ok(answer);
        }
        let game = state.games.get_mut(&code).ok_or_else(not_yet)?;
        let (HostState::Present(host), true) = (game.host, game.file_requests.take(now)) else {
            return Err(not_yet());
        };
        state.send(host, &FromRelay::WantFile(hash));
        Ok(state.files.want(now, code, hash))
    }

    pub(super) async fn upload(
        &self,
        request: Request<Incoming>,
        origin: IpAddr,
        hash: blake3::Hash,
    ) -> Response {
        let code = match self.check_upload(bearer_token(&request), origin, hash) {
            Ok(code) => code,
            Err((status, why)) => return error_response(status, &why),
        };
        let outcome = self.receive_file(request.into_body(), code, hash).await;
        let files = &mut self.state.lock().files;
        match outcome {
            Ok(file) => {
                files.insert(code, hash.into(), file);
                Response::default()
            }
            Err((status, why)) => {
                if status == StatusCode::SERVICE_UNAVAILABLE {
                    files.forget_want(code, hash.into());
                } else {
                    files.note_missing(code, hash.into());
                }
                error_response(status, &why)
            }
        }
    }

    /// The token is the game's code, a dot, and the host's ticket.
    fn check_upload(&self, token: Option<&str>, origin: IpAddr, hash: blake3::Hash) -> Result<Code, Refusal> {
        let (code, ticket) = token.and_then(|token| token.split_once('.')).unzip();
        let code = code_of(code)?;
        let mut state = self.state.lock();
        let game = state.find_game(self.state.now(), origin, code).map_err(of_failure)?;
        // Hashes are compared in constant time.
        let is_host = blake3::hash(HEXLOWER.encode(&game.ticket).as_bytes())
            == blake3::hash(ticket.unwrap_or_default().as_bytes());
        if is_host && state.files.start_upload(code, hash.into()) {
            Ok(code)
        } else {
            Err(refusal(StatusCode::FORBIDDEN, "the relay takes only the files that it has asked a host for"))
        }
    }

    async fn receive_file(
        &self,
        mut body: Incoming,
        code: Code,
        hash: blake3::Hash,
    ) -> Result<Resource, Refusal> {
        let interrupted =
            || refusal(StatusCode::SERVICE_UNAVAILABLE, "the upload was interrupted, or the relay is busy");
        let max_bytes = self.state.lock().files.max_file_bytes();
        let mut bytes = Vec::new();
        let mut space = Vec::new();
        while let Some(frame) = timeout(limits::TIMEOUT, body.frame()).await.map_err(|_| interrupted())? {
            let Ok(data) = frame.map_err(|_| interrupted())?.into_data() else { continue };
            if bytes.len() + data.len() > max_bytes {
                return Err(refusal(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    format!("this relay takes files of up to {max_bytes} bytes"),
                ));
            }
            if bytes.len() + data.len() > FREE_UPLOAD_BYTES {
                let permits = self.upload_space.try_acquire_many(data.len().div_ceil(1024) as u32);
                space.push(permits.map_err(|_| interrupted())?);
            }
            bytes.extend_from_slice(&data);
            self.state.lock().files.note_progress(self.state.now(), code, hash.into());
        }
        // Hashing and compressing a large file would hold up every game's packets.
        let check = move || {
            bytes.shrink_to_fit();
            (blake3::hash(&bytes) == hash)
                .then(|| Resource::new(bytes, "application/octet-stream").immutable())
        };
        let file = tokio::task::spawn_blocking(check).await.map_err(|_| interrupted())?;
        file.ok_or_else(|| refusal(StatusCode::BAD_REQUEST, "the file does not match its hash"))
    }
}
