//! Handles the system's requests to stop or to reload, so that none of them skips the last save.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gaggle::host::Session;
use signal_hook::consts::{SIGINT, SIGTERM};

const CAN_BE_CAUGHT: &str = "this signal can be caught";

/// SIGTERM and Ctrl-C set the flag, as do a closed console, a logoff and a shutdown on Windows. A second Ctrl-C exits at once.
pub fn stop_on_signals(stops: &Arc<AtomicBool>) {
    signal_hook::flag::register_conditional_default(SIGINT, stops.clone()).expect(CAN_BE_CAUGHT);
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stops.clone()).expect(CAN_BE_CAUGHT);
    }
    #[cfg(windows)]
    windows::stop_with_the_session(stops);
}

/// A terminal that is closed sets the flag too, unless the process was started to outlast it, as `nohup` does.
pub fn stop_on_signals_or_hangup(stops: &Arc<AtomicBool>) {
    stop_on_signals(stops);
    #[cfg(unix)]
    if !is_ignored(libc::SIGHUP) {
        signal_hook::flag::register(libc::SIGHUP, stops.clone()).expect(CAN_BE_CAUGHT);
    }
}

/// SIGHUP sets the flag, where there is such a signal.
pub fn reload_on_signal() -> Arc<AtomicBool> {
    let asked = Arc::<AtomicBool>::default();
    #[cfg(unix)]
    signal_hook::flag::register(libc::SIGHUP, asked.clone()).expect(CAN_BE_CAUGHT);
    asked
}

/// Makes a write beyond the limit on a file's size fail, as on a full disk. Left uncaught, SIGXFSZ would end the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    signal_hook::flag::register(libc::SIGXFSZ, Arc::default()).expect(CAN_BE_CAUGHT);
}

/// Saves the session even if a library calls `exit`, as Xlib does when a logout ends the X server.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library has no hook for the end of the process")]
pub fn save_at_exit(session: &Session) {
    use std::sync::{Mutex, Once, PoisonError};

    static STOPPER: Mutex<Option<gaggle::host::SessionStopper>> = Mutex::new(None);
    static REGISTER: Once = Once::new();

    extern "C" fn save() {
        if let Some(stopper) = STOPPER.lock().unwrap_or_else(PoisonError::into_inner).take() {
            stopper.stop();
        }
    }

    *STOPPER.lock().unwrap_or_else(PoisonError::into_inner) = Some(session.stopper());
    // SAFETY: The handler is a function, which lasts as long as the process, and it does not call `exit` itself.
    REGISTER.call_once(|| _ = unsafe { libc::atexit(save) });
}

#[cfg(not(unix))]
pub fn save_at_exit(_: &Session) {}

#[cfg(unix)]
#[expect(unsafe_code, reason = "signal-hook cannot tell what a signal did before")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: All zeroes are a valid `sigaction`, and with no new action the call only writes the current one to it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Windows ends a process as soon as it has answered these events, so the handlers never do. The main thread saves and exits.
#[cfg(windows)]
#[expect(unsafe_code, reason = "neither signal-hook nor winit holds these events back")]
mod windows {
    use std::ptr::{null, null_mut};
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::{Arc, OnceLock};
    use std::thread;

    use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
    use windows_sys::Win32::System::Console::{
        CTRL_BREAK_EVENT, CTRL_CLOSE_EVENT, CTRL_SHUTDOWN_EVENT, SetConsoleCtrlHandler,
    };
    use windows_sys::Win32::UI::WindowsAndMessaging::{
        CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW, WM_ENDSESSION,
        WNDCLASSW,
    };
    use windows_sys::core::{BOOL, w};

    static STOPS: OnceLock<Arc<AtomicBool>> = OnceLock::new();

    pub fn stop_with_the_session(stops: &Arc<AtomicBool>) {
        if STOPS.set(stops.clone()).is_ok() {
            // SAFETY: The handler is a function, which lasts as long as the process.
            unsafe { SetConsoleCtrlHandler(Some(on_console_event), 1) };
            thread::Builder::new().name("session".into()).spawn(run_hidden_window).ok();
        }
    }

    fn stop_and_wait() -> ! {
        if let Some(stops) = STOPS.get() {
            stops.store(true, Ordering::Relaxed);
        }
        loop {
            thread::park();
        }
    }

    extern "system" fn on_console_event(event: u32) -> BOOL {
        if matches!(event, CTRL_BREAK_EVENT | CTRL_CLOSE_EVENT | CTRL_SHUTDOWN_EVENT) {
            stop_and_wait();
        }
        0
    }

    /// A program that can open windows is told of a logoff or a shutdown only through one.
    fn run_hidden_window() {
        let name = w!("Gaggle session");
        let class = WNDCLASSW { lpfnWndProc: Some(on_message), lpszClassName: name, ..Default::default() };
        let mut message = MSG::default();
        // SAFETY: The name is static, the class and the message outlive the calls, and the other pointers may be null.
        unsafe {
            RegisterClassW(&class);
            CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, null_mut(), null_mut(), null_mut(), null());
            while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
                DispatchMessageW(&message);
            }
        }
    }

    extern "system" fn on_message(window: HWND, message: u32, wparam: WPARAM, lparam: LPARAM) -> LRESULT {
        if message == WM_ENDSESSION && wparam != 0 {
            stop_and_wait();
        }
        // SAFETY: These are the arguments that the system gave.
        unsafe { DefWindowProcW(window, message, wparam, lparam) }
    }
}

/// Returns once a signal has set the flag.
pub fn wait_for(flag: &AtomicBool) {
    while !flag.load(std::sync::atomic::Ordering::Relaxed) {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
