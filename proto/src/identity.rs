//! Telling a client's own world from another that has taken its address.

use crate::{ClientError, WorldAddress, v1::DescribeResponse};

/// The world that a client last joined, or by default none.
#[derive(Clone, Debug, Default)]
pub struct WorldIdentity(Option<Known>);

#[derive(Clone, Debug)]
struct Known {
    run_id: String,
    origin: String,
    label: String,
}

impl WorldIdentity {
    /// Takes the world that is `described` for its own if it is the first, or a renewal, a resume or a restart of the
    /// last. Any other is refused.
    pub fn follow(
        &mut self,
        address: &WorldAddress,
        described: &DescribeResponse,
    ) -> Result<(), ClientError> {
        let label =
            described.world.as_ref().map(|world| format!("`{}` with seed {}", world.name, world.seed));
        let found = Known {
            run_id: described.run_id.clone(),
            origin: described.origin.clone(),
            label: label.unwrap_or_default(),
        };
        if let Some(own) = &self.0
            && own.run_id != found.run_id
            && own.origin != found.origin
        {
            let (own, found) = (own.label.clone(), found.label);
            return Err(ClientError::AnotherWorld { address: address.to_string(), own, found });
        }
        self.0 = Some(found);
        Ok(())
    }
}
