//! Keeps viewers' questions from taking much of the world's time, however many are asked.

use std::{sync::Arc, time::Instant};

use ecotone_proto::v1;
use tokio::sync::Mutex;
use tonic::Status;

use super::Services;
use crate::watch::{Ask, Lookout};

/// Questions about one animal, one camera or the settings take at most one part in this many, all together.
const GLANCE_PARTS: u32 = 20;
/// And so does each kind of survey.
const SURVEY_PARTS: u32 = 50;
const SURVEY_KINDS: usize = v1::SurveyKind::Visits as usize + 1;

type Turnstile<T> = Arc<Mutex<Option<T>>>;

/// Each holds the time before which nobody may pass. The lock goes to the world's thread with the question, so
/// hanging up does not let the next in sooner.
#[derive(Default)]
pub(super) struct Turnstiles {
    glances: Turnstile<Instant>,
    /// With the last answer, which serves until then.
    surveys: [Turnstile<(Instant, v1::SurveyResponse)>; SURVEY_KINDS],
    /// For pictures, models and scenarios, which other threads make, one at a time.
    pub workbench: Arc<Mutex<()>>,
}

impl Services {
    pub(super) async fn glance<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Lookout) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        let mut opens_at = self.turnstiles.glances.clone().lock_owned().await;
        if let Some(time) = opens_at.filter(|&time| time > Instant::now()) {
            tokio::time::sleep_until(time.into()).await;
        }
        self.look(move |lookout, started| {
            let answer = look(lookout);
            *opens_at = Some(started + started.elapsed() * GLANCE_PARTS);
            answer
        })
        .await
    }

    pub(super) async fn recent_survey(&self, kind: v1::SurveyKind) -> Result<v1::SurveyResponse, Status> {
        let mut last = self.turnstiles.surveys[kind as usize].clone().lock_owned().await;
        if let Some((_, survey)) = last.as_ref().filter(|(until, _)| Instant::now() < *until) {
            return Ok(survey.clone());
        }
        self.look(move |lookout, started| {
            let survey = lookout.survey(kind)?;
            *last = Some((started + started.elapsed() * SURVEY_PARTS, survey.clone()));
            Ok(survey)
        })
        .await
    }

    /// Off the thread that carries the agents' streams.
    pub(super) async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        let turn = self.turnstiles.workbench.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || (work(), turn).0).await;
        done.map_err(|_| Status::internal("the answer broke off"))?
    }

    async fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Lookout, Instant) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        self.ask(|reply| Ask::Look(Box::new(move |lookout| _ = reply.send(look(lookout, Instant::now())))))
            .await?
    }
}
