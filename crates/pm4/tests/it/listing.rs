use wavetap_core::GpuAddress;
use wavetap_pm4::{AqlPacket, BufferError, Family, Listing};

#[test]
fn a_stream_from_elsewhere_is_listed_up_to_its_damage() {
    let dwords = [
        [0xc002_7602, 0x21e, 1, 7].as_slice(),
        &[0xffff_1000],
        &[0x8000_0000],
        &[0x0000_c200, 0x4003_0000],
        &[0xc001_ee00, 1, 2],
        &[0xc001_7900, 0x332, 0x10_0001],
        &[0xc002_3f00, 0x1000, 0x7f, 0x1080_0010],
        &[0xc004_4000, 5],
    ];
    let expected = "\
0000   SET_SH_REG       COMPUTE_THREAD_TRACE_ENABLE = 0x00000001
                          THREAD_TRACE_ENABLE=1
                        register 0x2e1f = 0x00000007
0004   NOP              header 0xffff1000
0005   TYPE_2           header 0x80000000
0006   TYPE_0           GRBM_GFX_INDEX = 0x40030000
                          SE_INDEX=3 INSTANCE_BROADCAST_WRITES=1
0008   OPCODE_0xee      header 0xc001ee00
                          0x00000001 0x00000002
000b   SET_UCONFIG_REG  SQ_THREAD_TRACE_MASK = 0x00100001
                          CU_SEL=1 other=0x100000
000e   INDIRECT_BUFFER  16 dwords at 0x7f00001000
error: the packet at dword 0x12 needs 6 dwords, but only 2 are left
";
    assert_eq!(Listing::new(Family::Gfx9, &dwords.concat()).to_string(), expected);
}

#[test]
fn an_aql_packet_takes_a_barrier_and_a_signal() {
    let packet = AqlPacket::indirect_buffer(Family::Gfx11, GpuAddress(0x12_0000_1000), 9).unwrap();
    let dwords = packet.with_barrier().with_signal(0xaa_0000_00bb).dwords();
    assert_eq!(
        dwords,
        [0x1_0100, 0xc002_3f00, 0x1000, 0x12, 0x1080_0009, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0xbb, 0xaa]
    );
}

#[test]
fn an_aql_packet_refuses_what_it_cannot_point_at() {
    let wrap = |address, dwords| AqlPacket::indirect_buffer(Family::Gfx9, GpuAddress(address), dwords);
    assert_eq!(wrap(0x1002, 4), Err(BufferError::Address(GpuAddress(0x1002))));
    assert_eq!(wrap(1 << 48, 4), Err(BufferError::Address(GpuAddress(1 << 48))));
    assert_eq!(wrap(0x1000, 0), Err(BufferError::Length(0)));
    assert_eq!(wrap(0x1000, 1 << 20), Err(BufferError::Length(1 << 20)));
}
