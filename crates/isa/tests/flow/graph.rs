use wavetap_isa::Class;
use wavetap_isa::flow::{Graph, Node};

use crate::{graph, line, pc};

fn loops(graph: &Graph) -> Vec<(usize, usize, Option<usize>)> {
    graph.loops().iter().map(|it| (line(it.header), line(it.latch), it.parent)).collect()
}

#[test]
fn loops_nest() {
    let graph =
        graph(&["s_nop 0", "s_nop 0", "s_nop 0", "s_cbranch_scc1 -2", "s_cbranch_vccz -4", "s_endpgm"]);
    assert_eq!(loops(&graph), [(1, 4, None), (2, 3, Some(0))]);
    let innermost: Vec<_> = (0..6).map(|at| graph.block_at(pc(at)).unwrap().in_loop).collect();
    assert_eq!(innermost, [None, Some(0), Some(1), Some(1), Some(0), None]);
    assert_eq!(graph.instructions_in(graph.block_at(pc(3)).unwrap()), [pc(2), pc(3)]);
}

#[test]
fn a_loop_with_two_entries_is_found() {
    let graph = graph(&["s_cbranch_scc1 1", "s_nop 0", "s_nop 0", "s_cbranch_vccz -3", "s_endpgm"]);
    assert_eq!(loops(&graph), [(1, 3, None)]);
}

#[test]
fn only_a_listing_has_code_that_nothing_branches_to() {
    let lines = ["s_branch 1", "s_nop 0", "s_endpgm"];
    assert_eq!(graph(&lines).instructions(), [pc(0), pc(2)]);
    assert_eq!(graph(&lines).block_at(pc(1)), None);
    let node = |class| Node { size: 4, class, branch_target: None };
    let listing = Graph::of_listing([(pc(0), node(Class::Jump)), (pc(1), node(Class::EndProgram))]);
    assert_eq!(listing.block_at(pc(1)).unwrap().first, pc(1));
}
