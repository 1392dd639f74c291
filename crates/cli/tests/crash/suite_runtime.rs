//! A core that AMD's real runtime writes on the simulated driver.

use wavetap_simkit::{Simulator, run};

use crate::crash;

#[test]
fn a_core_from_the_real_runtime_opens() {
    for chip in ["gfx942", "gfx1201"] {
        let Some(sim) = Simulator::new(&[chip]) else { return };
        let sim = sim.with_core_files();
        run(sim.command(sim.app()).arg("fault:past:12"));
        let core = format!("gpucore.{}", sim.journal().dispatches[0].process);
        let outcome = crash(&sim.folder(), &[&core, "--format", "json"]);
        let rank = &outcome.json()["ranks"][0];
        assert_eq!(rank["agents"][0]["architecture"], chip);
        assert!(rank["queues"].as_array().unwrap().iter().any(|queue| queue["type"] == "HSA_AQL"), "{rank}");
    }
}
