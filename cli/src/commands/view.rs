//! `ecotone view`.

use ecotone_viewer::Viewer;
use serde_json::json;

use crate::{arguments::View, interrupt::Interrupt, output::Output};

pub fn view(arguments: &View, output: Output) -> anyhow::Result<()> {
    let interrupt = Interrupt::catch()?.tethered(arguments.tether.tethered);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let viewer = Viewer::start(arguments.link.address(), arguments.listen, arguments.insecure)?;
        // The demo's server starts to answer only once the page has its address.
        if !arguments.tether.tethered {
            viewer.check_world().await?;
        }
        let address = viewer.local_addr();
        output.say(
            &json!({ "listening": address }),
            &format!("Open http://{address}/ to watch. Press Ctrl-C to stop."),
        )?;
        Ok(viewer.run(interrupt.wait()).await?)
    })
}
