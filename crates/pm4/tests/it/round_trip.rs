use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use wavetap_core::GpuAddress;
use wavetap_pm4::registers::common::Userdata2;
use wavetap_pm4::{
    CachePolicy, Comparison, Destination, Event, Family, Listing, Packet, Source, Stream, WaitTarget, parse,
};

fn family() -> impl Strategy<Value = Family> {
    select(vec![Family::Gfx9, Family::Gfx10, Family::Gfx11, Family::Gfx12])
}

fn address() -> impl Strategy<Value = GpuAddress> {
    any::<u64>().prop_map(GpuAddress)
}

fn policy() -> impl Strategy<Value = CachePolicy> {
    (0..4_u8).prop_map(CachePolicy)
}

fn copy() -> impl Strategy<Value = Packet> {
    let source = prop_oneof![
        any::<u32>().prop_map(Source::Register),
        any::<u32>().prop_map(Source::PrivilegedRegister),
        any::<u64>().prop_map(Source::Immediate),
        address().prop_map(Source::Memory),
        address().prop_map(Source::L2),
        Just(Source::Clock),
    ];
    let destination = prop_oneof![
        any::<u32>().prop_map(Destination::Register),
        any::<u32>().prop_map(Destination::PrivilegedRegister),
        address().prop_map(Destination::Memory),
        address().prop_map(Destination::L2),
    ];
    (source, destination, policy(), policy(), any::<(bool, bool)>()).prop_map(
        |(source, destination, source_policy, destination_policy, (wide, confirm))| Packet::CopyData {
            source,
            destination,
            source_policy,
            destination_policy,
            wide,
            confirm,
        },
    )
}

fn wait() -> impl Strategy<Value = Packet> {
    use Comparison::*;
    let target =
        prop_oneof![any::<u32>().prop_map(WaitTarget::Register), address().prop_map(WaitTarget::Memory)];
    let comparison = select(vec![Always, Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater]);
    (target, comparison, any::<[u32; 3]>()).prop_map(|(target, comparison, [mask, reference, interval])| {
        Packet::WaitRegMem { target, mask, comparison, reference, interval }
    })
}

fn packet() -> impl Strategy<Value = Packet> {
    let values = || vec(any::<u32>(), 1..5);
    prop_oneof![
        (0xc000..0x1_0000_u32, values())
            .prop_map(|(register, values)| Packet::SetUconfigReg { register, values }),
        (0x2c00..0x3000_u32, values()).prop_map(|(register, values)| Packet::SetShReg { register, values }),
        (0..64_u8, 0..16_u8).prop_map(|(kind, index)| Packet::EventWrite(Event { kind, index })),
        copy(),
        wait(),
        any::<(u32, u64, u64, u32, Option<u32>)>().prop_map(
            |(coherence, base, units, interval, cache_control)| {
                Packet::AcquireMem { coherence, base, units, interval, cache_control }
            }
        ),
        (any::<u8>(), 0..1_u32 << 14).prop_map(|(xccs, dwords)| Packet::PredExec { xccs, dwords }),
        (address(), 0..1_u32 << 20, any::<bool>(), policy()).prop_map(|(address, dwords, valid, policy)| {
            Packet::IndirectBuffer { address, dwords, valid, policy }
        }),
        any::<[u32; 2]>().prop_map(|[first, second]| Packet::Other(vec![0xc001_1000, first, second])),
    ]
}

/// Mostly short type-3 headers with the opcodes that have a typed form, so that parsing gets somewhere.
fn dword() -> impl Strategy<Value = u32> {
    let opcode = select(vec![0x10_u32, 0x23, 0x3c, 0x3f, 0x40, 0x46, 0x58, 0x76, 0x79]);
    prop_oneof![
        (opcode, 0..8_u32).prop_map(|(opcode, count)| 3 << 30 | count << 16 | opcode << 8),
        any::<u32>()
    ]
}

proptest! {
    #[test]
    fn building_then_parsing_gives_the_same_packets(family in family(), packets in vec(packet(), 0..20)) {
        let mut stream = Stream::new(family);
        packets.iter().cloned().for_each(|packet| stream.push(packet));
        let parsed: Vec<_> = parse(&stream.dwords()).map(|parsed| parsed.unwrap().packet).collect();
        prop_assert_eq!(parsed, packets);
        prop_assert!(!stream.listing().to_string().contains("error"));
    }

    #[test]
    fn any_dwords_are_split_without_loss_or_listed_as_damaged(family in family(), dwords in vec(dword(), 0..40)) {
        let whole: Vec<u32> = parse(&dwords).flatten().flat_map(|parsed| parsed.dwords.to_vec()).collect();
        prop_assert!(dwords.starts_with(&whole));
        prop_assert_eq!(Listing::new(family, &dwords).to_string().contains("error: "), whole != dwords);
    }
}

#[test]
fn a_block_too_long_for_one_predicate_gets_several() {
    let mut stream = Stream::new(Family::Gfx9);
    stream.on_xccs(0b100, |stream| (0..6000).for_each(|value| stream.write(Userdata2(value))));
    let is_guard = |(_, packet): &(usize, &Packet)| matches!(packet, Packet::PredExec { .. });
    let guards: Vec<_> = stream.packets().iter().enumerate().filter(is_guard).collect();
    let guard = |writes: u32| Packet::PredExec { xccs: 0b100, dwords: 3 * writes };
    assert_eq!(guards, [(0, &guard(5461)), (5462, &guard(539))]);
}
