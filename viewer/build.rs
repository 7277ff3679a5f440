//! Builds the page from its lock file, in a copy under `OUT_DIR`.
//!
//! A machine without the tools still gets a crate, which says what is missing. A page that does not compile
//! fails the build.

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
    process::{self, Command},
};

const OLDEST_NODE: u32 = 20;
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const LOCK_FILE: &str = "package-lock.json";

/// What the bundle is made from, relative to `page/`.
const SOURCES: [&str; 5] = ["package.json", LOCK_FILE, "tsconfig.json", "buf.gen.yaml", "src"];
const BUNDLE: [&str; 2] = ["main.js", "main.css"];

fn main() {
    if let Err(error) = build() {
        // Returning the error would print the compiler's report on one line, with escapes.
        eprintln!("cannot build the viewer's page: {error}");
        process::exit(1);
    }
}

fn build() -> Result<(), Box<dyn Error>> {
    let page = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("page");
    let protos = env::var("DEP_ECOTONE_PROTO_DIR")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let copy = out.join("page");

    println!("cargo::rerun-if-changed={protos}");
    fs::create_dir_all(&copy)?;
    // A source that has been deleted must not live on in the copy.
    if copy.join("src").exists() {
        fs::remove_dir_all(copy.join("src"))?;
    }
    for source in SOURCES {
        println!("cargo::rerun-if-changed=page/{source}");
        copy_tree(&page.join(source), &copy.join(source))?;
    }

    match check_tools().and_then(|()| install(&copy)) {
        Ok(()) => {
            run(npm(&copy).args(["exec", "--no", "--", "buf", "generate", &protos]))?;
            run(npm(&copy).args(["run", "bundle"]))?;
            BUNDLE
                .iter()
                .try_for_each(|file| fs::copy(copy.join("dist").join(file), out.join(file)).map(drop))?;
            fs::write(out.join("problem.txt"), "")?;
        }
        Err(problem) => {
            println!("cargo::warning=building without the viewer's page: {problem}");
            // A missing file always counts as changed, so every build looks for the tools again.
            println!("cargo::rerun-if-changed={}", out.join("never-written").display());
            BUNDLE.iter().try_for_each(|file| fs::write(out.join(file), ""))?;
            fs::write(out.join("problem.txt"), problem)?;
        }
    }
    Ok(())
}

fn check_tools() -> Result<(), String> {
    let remedy =
        format!("Install Node.js {OLDEST_NODE} or newer, with npm (https://nodejs.org), and build again");
    let version =
        run(Command::new("node").arg("--version")).map_err(|_| format!("Node.js was not found. {remedy}"))?;
    let version = version.trim();
    let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok());
    if major.is_none_or(|major| major < OLDEST_NODE) {
        return Err(format!("Node.js {version} is too old. {remedy}"));
    }
    run(Command::new(NPM).arg("--version")).map_err(|_| format!("npm was not found. {remedy}"))?;
    Ok(())
}

/// Installs the locked packages, unless they are there from an earlier build.
fn install(copy: &Path) -> Result<(), String> {
    // `npm ci` starts by emptying node_modules, so an interrupted install leaves no stamp.
    let stamp = copy.join("node_modules/.installed-lock");
    let lock = fs::read(copy.join(LOCK_FILE)).map_err(|error| format!("cannot read {LOCK_FILE}: {error}"))?;
    if fs::read(&stamp).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    // npm's default retries would hold up a build without a network for over a minute.
    let retries = ["--fetch-retries=1", "--fetch-retry-mintimeout=1000"];
    run(npm(copy).args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).args(retries))
        .map_err(|report| {
            let errors =
                report.lines().filter(|line| line.starts_with("npm err") || line.starts_with("npm ERR"));
            let cause = errors.take(3).collect::<Vec<_>>().join("; ");
            format!("`npm ci` failed ({cause}). Check that npm can reach its registry, and build again")
        })?;
    // The downloads are as large as the packages, and are not needed again.
    _ = fs::remove_dir_all(copy.join("cache/npm"));
    fs::write(&stamp, lock).map_err(|error| format!("cannot write {}: {error}", stamp.display()))
}

fn npm(copy: &Path) -> Command {
    let mut command = Command::new(NPM);
    command.current_dir(copy).env("npm_config_update_notifier", "false");
    // A build script may write only under OUT_DIR, unless the user has named a cache to share.
    command.env("BUF_CACHE_DIR", copy.join("cache/buf"));
    if env::var_os("npm_config_cache").or_else(|| env::var_os("NPM_CONFIG_CACHE")).is_none() {
        command.env("npm_config_cache", copy.join("cache/npm"));
    }
    command
}

/// Returns the command's standard output, or all that it printed if it fails.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if output.status.success() {
        Ok(stdout.into_owned())
    } else {
        Err(format!("{}\n{stdout}{}", output.status, String::from_utf8_lossy(&output.stderr)))
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        // Unlike `fs::copy`, this does not carry over the permissions of a read-only source.
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        copy_tree(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}
