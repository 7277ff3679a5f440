//! `OperatorService`.

use ecotone_proto::v1::{self, operator_service_server::OperatorService};
use ecotone_world::Scenario;
use tokio::sync::oneshot;
use tonic::{Request, Response, Status};

use super::{Reply, Services, renewal};
use crate::{
    Role,
    keeper::{Event, SetCall, run_is_over},
    watch::Ask,
};

const MAX_CHANGES: usize = 256;
/// In bytes. It holds as many obstacles as a sky can have.
const MAX_CHANGE: usize = 256 << 10;

/// Changes are parsed on the world's thread, and repeated in refusals and in the log.
fn check_size(changes: &[String]) -> Result<(), Status> {
    if changes.len() > MAX_CHANGES {
        Err(Status::invalid_argument(format!("give at most {MAX_CHANGES} changes")))
    } else if changes.iter().any(|change| change.len() > MAX_CHANGE) {
        Err(Status::invalid_argument(format!("a change has at most {MAX_CHANGE} bytes")))
    } else {
        Ok(())
    }
}

#[tonic::async_trait]
impl OperatorService for Services {
    async fn status(&self, request: Request<v1::StatusRequest>) -> Reply<v1::StatusResponse> {
        self.admit(request, Role::Viewer, |request| request.protocol_version)?;
        self.ask(Ask::Status).await.map(Response::new)
    }

    async fn set(&self, request: Request<v1::SetRequest>) -> Reply<v1::SetResponse> {
        let changes = self.admit(request, Role::Operator, |request| request.protocol_version)?.changes;
        if changes.is_empty() {
            return Err(Status::invalid_argument("give at least one change"));
        }
        check_size(&changes)?;
        let (reply, verdict) = oneshot::channel();
        _ = self.keeper()?.send(Event::Set(SetCall { changes, reply })).await;
        let moment = verdict.await.map_err(|_| self.between_runs(run_is_over()))??;
        Ok(Response::new(v1::SetResponse { moment: Some(moment) }))
    }

    async fn get_settings(&self, request: Request<v1::GetSettingsRequest>) -> Reply<v1::GetSettingsResponse> {
        let may_operate = self.access.admit(request.metadata(), Some(Role::Operator)).is_ok();
        let name = self.admit(request, Role::Viewer, |request| request.protocol_version)?.scenario;
        let own = match &*name {
            "" => Some(self.glance(|lookout| Ok(lookout.world.scenario().clone())).await?),
            _ => None,
        };
        let values =
            self.aside(move || Ok(own.map_or_else(|| renewal::built_in(&name), Ok)?.simple_values())).await?;
        let scenarios =
            Scenario::built_in().filter(|_| self.actors.renewal.is_some()).map(Into::into).collect();
        Ok(Response::new(v1::GetSettingsResponse { values, scenarios, may_operate }))
    }

    async fn steer(&self, request: Request<v1::SteerRequest>) -> Reply<v1::SteerResponse> {
        let request = self.admit(request, Role::Operator, |request| request.protocol_version)?;
        let transport = self.ask(|reply| Ask::Steer(request, reply)).await??;
        Ok(Response::new(v1::SteerResponse { transport: Some(transport) }))
    }

    async fn renew(&self, request: Request<v1::RenewRequest>) -> Reply<v1::RenewResponse> {
        let request = self.admit(request, Role::Operator, |request| request.protocol_version)?;
        check_size(&request.changes)?;
        let refusal =
            || Status::failed_precondition("this server goes on from a recording, and starts no new world");
        let (keeper, renewal) = (self.keeper()?.clone(), self.actors.renewal.clone().ok_or_else(refusal)?);
        let run_id = tokio::task::spawn_blocking(move || renewal.renew(&request, &keeper)).await;
        let run_id = run_id.map_err(|_| Status::internal("the world could not be built"))??;
        Ok(Response::new(v1::RenewResponse { run_id }))
    }
}
