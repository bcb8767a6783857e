//! Holds the manual's listings to the engine, and its links to the files.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::processes::{Machine, Relay, RelayedHost, Server};
use super::*;

/// Each with its language.
fn listings(page: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let fenced = page.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap());
    fenced.map(|(language, text)| (language.into(), text.into())).collect()
}

/// Does as the reader does, in order, but with no window and on loopback.
#[test]
fn the_tutorial_leads_from_an_empty_folder_to_a_friend_playing() {
    let (author, friend) = (Machine::new(), Machine::new());
    let (mut folder, mut done) = (author.path(""), Vec::new());
    let relay = Relay::start(&author, &[]);
    for (language, text) in listings("tutorial.md") {
        if language != "sh" {
            let text = text.replace("http://127.0.0.1:7470/", &relay.url);
            let name = text.lines().next().unwrap().trim_start_matches(['#', '-', ' ']);
            if let Some(name) = name.strip_suffix(", at the end") {
                edit(folder.join(name), |old| old + &text);
            } else {
                fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
                fs::write(folder.join(name), &text).unwrap();
            }
            continue;
        }
        for line in text.lines() {
            match &Vec::from_iter(line.split(' '))[..] {
                ["mkdir", name] => fs::create_dir(folder.join(name)).unwrap(),
                ["cd", name] => folder.push(name),
                ["gaggle", words @ ..] => {
                    match words {
                        ["relay"] => {}
                        ["host", ..] if done.contains(&"relay".to_owned()) => {
                            leave_to_a_friend(command(&folder, words), &friend)
                        }
                        [.., "web", _, _] if !repository().join("crates/web/dist/index.html").exists() => {}
                        _ => obey(command(&folder, words), words[0], &friend),
                    }
                    done.push(words[0].to_owned());
                }
                _ => panic!("the test cannot do `{line}`"),
            }
        }
    }
    assert_eq!(done, ["run", "check", "test", "run", "host", "relay", "host", "export", "export"]);
}

fn obey(mut command: Command, name: &str, friend: &Machine) {
    if name == "host" {
        command.args(["--headless", "--bind", "127.0.0.1:0"]);
        return visit(Server::start(command), friend);
    }
    command.args(["--headless", "--frames", "30"].iter().filter(|_| name == "run"));
    let Outcome { status, stdout, stderr } = finish(&mut command);
    assert!(status == 0 && !is_troubled(&stderr), "{name}: {stdout}{stderr}");
    assert!(name != "test" || stdout.ends_with("1 passed, 0 failed\n"), "{stdout}");
}

fn leave_to_a_friend(mut command: Command, friend: &Machine) {
    command.arg("--headless");
    let mut host = RelayedHost::start(command);
    let mut bo = friend.join(&host.link, &["--name", "Bo"]);
    host.process.wait_for("Bo has joined");
    host.process.signal("TERM");
    bo.wait_for("hosts the game now");
}

fn visit(mut host: Server, friend: &Machine) {
    let (mut page, mut browser) = (String::new(), TcpStream::connect(host.address).unwrap());
    browser.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
    browser.read_to_string(&mut page).unwrap();
    assert!(page.contains("200 OK") && page.contains("Coin Rush"), "{page}");

    let options = ["--name", "Bo", "--headless", "--frames", "30", "--screenshot", "seen.png"];
    let outcome = friend.run(&[&["join", &host.link][..], &options].concat());
    assert!(outcome.status == 0 && !is_troubled(&outcome.stderr), "{}", outcome.stderr);
    host.process.wait_for("Bo has joined");
    let seen = image::open(friend.path("seen.png")).unwrap().into_rgba8();
    let (runner, coin) = ([0x3f, 0xa7, 0xd6], [0xff, 0xd1, 0x66]);
    assert!(count_pixels(&seen, runner) > 400 && count_pixels(&seen, coin) > 100);
}

fn is_troubled(log: &str) -> bool {
    log.contains("ERROR") || log.contains(".luau:") && log.contains("WARN") || log.contains("warning:")
}

#[test]
fn the_rust_in_the_manual_is_from_examples_that_are_run() {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let source = |name| fs::read_to_string(repository().join("crates/gaggle/examples").join(name)).unwrap();
    let examples = squeezed(&["embed.rs", "fog.rs", "serve.rs"].map(source).concat());
    let quoted = Vec::from_iter(listings("rust.md").into_iter().filter(|(language, _)| language == "rust"));
    assert!(!quoted.is_empty());
    quoted.iter().for_each(|(_, text)| assert!(examples.contains(&squeezed(text)), "{text}"));
}

#[test]
fn bash_completes_a_command_and_an_options_values() {
    let script = gaggle(&repository(), &["completions", "bash"]).stdout;
    let ask = "COMP_WORDS=(gaggle expo) COMP_CWORD=1; _gaggle gaggle expo gaggle; echo $COMPREPLY
        COMP_WORDS=(gaggle export --target d) COMP_CWORD=3; _gaggle gaggle d --target; echo $COMPREPLY";
    let outcome = finish(Command::new("bash").args(["-c", &format!("{script}\n{ask}")]));
    assert_eq!(outcome.stdout, "export\ndesktop\n", "{}", outcome.stderr);
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let text = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    text.chars().filter(|&letter| letter.is_alphanumeric() || letter == '-' || letter == '_').collect()
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let folders = [repository(), repository().join("docs")];
    let files =
        folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let mut broken = Vec::new();
    let mut checked = 0;
    for page in files.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        // Every second piece between backticks is code.
        let prose = String::from_iter(text.split('`').step_by(2));
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            if link.contains("://") {
                continue;
            }
            let (path, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            if !target.exists() || !wanted.is_empty() && !has_heading() {
                broken.push(format!("{}: {link}", page.display()));
            }
            checked += 1;
        }
    }
    assert!(broken.is_empty() && checked > 100, "{checked} links: {broken:#?}");
}
