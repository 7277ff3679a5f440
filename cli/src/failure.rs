//! How a command fails: one message, and an exit status that says whose fault it was.

use std::{io, process::ExitCode};

use ecotone_agent_runtime::RuntimeError;
use ecotone_agentspeak::Diagnostics;
use ecotone_bench::internal::BenchError;
use ecotone_five::BridgeError;
use ecotone_flock::FlockError;
use ecotone_lab::LabError;
use ecotone_proto::ClientError;
use ecotone_recording::RecordingError;
use ecotone_viewer::ViewerError;
use ecotone_world::WorldError;
use ecotone_world_server::ServerError;

/// The exit status for a failure that the user can mend.
const BAD_INPUT: u8 = 2;

/// A failure whose message has been printed already, as by a child of the demo. It holds the exit status.
#[derive(Debug, thiserror::Error)]
#[error("it has failed")]
pub struct AlreadyReported(pub u8);

/// A mistake on the command line, such as flags that do not go together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

pub fn report(error: &anyhow::Error) -> ExitCode {
    if let Some(AlreadyReported(status)) = error.downcast_ref() {
        return ExitCode::from(*status);
    }
    // As in `ecotone new | head`.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::from(status(error))
}

pub fn status(error: &anyhow::Error) -> u8 {
    if is_bad_input(error) { BAD_INPUT } else { 1 }
}

fn is_bad_input(error: &anyhow::Error) -> bool {
    error.is::<BadInput>()
        || error.is::<Diagnostics>()
        || error.downcast_ref().is_some_and(WorldError::is_bad_input)
        || error.downcast_ref().is_some_and(FlockError::is_bad_input)
        || error.downcast_ref().is_some_and(RuntimeError::is_bad_input)
        || error.downcast_ref().is_some_and(ClientError::is_bad_input)
        || error.downcast_ref().is_some_and(ViewerError::is_bad_input)
        || error.downcast_ref().is_some_and(ServerError::is_bad_input)
        || error.downcast_ref().is_some_and(RecordingError::is_bad_input)
        || error.downcast_ref().is_some_and(BridgeError::is_bad_input)
        || error.downcast_ref().is_some_and(LabError::is_bad_input)
        || error.downcast_ref().is_some_and(BenchError::is_bad_input)
}
