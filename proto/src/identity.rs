//! Telling a client's own world from another that has taken its address.

use crate::{ClientError, WorldAddress, v1::DescribeResponse};

/// The world that a client last joined, or by default none.
#[derive(Clone, Debug, Default)]
pub struct WorldIdentity(Option<JoinedWorld>);

#[derive(Clone, Debug)]
struct JoinedWorld {
    run_id: String,
    origin: String,
    label: String,
}

impl WorldIdentity {
    /// Accepts and remembers the `described` world if it is the first, or a renewal, a resume or a restart of the last.
    /// Any other is refused.
    pub fn follow(
        &mut self,
        address: &WorldAddress,
        described: &DescribeResponse,
    ) -> Result<(), ClientError> {
        let label =
            described.world.as_ref().map(|world| format!("`{}` with seed {}", world.name, world.seed));
        let found = JoinedWorld {
            run_id: described.run_id.clone(),
            origin: described.origin.clone(),
            label: label.unwrap_or_default(),
        };
        if let Some(own) = &self.0
            && own.run_id != found.run_id
            && own.origin != found.origin
        {
            return Err(ClientError::AnotherWorld {
                address: address.to_string(),
                own: own.label.clone(),
                found: found.label,
            });
        }
        self.0 = Some(found);
        Ok(())
    }
}
