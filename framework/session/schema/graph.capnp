# tilecheck's serialized graph: the compiled ops, their tensors, and the tiles that hold them.
# Read one with:  capnp decode graph.capnp Graph < graph.bin
@0xc6b1f0a54d7e2391;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("tilecheck::stored");

struct Graph {
  version @0 :UInt32;  # 1
  name @1 :Text;
  device @2 :Text;
  figures @3 :Figures;
  ops @4 :List(Op);  # In the order in which they run.
  tensors @5 :List(Tensor);

  enum Figures {
    simulated @0;
    measured @1;
    counted @2;
  }

  struct Tiles {
    first @0 :UInt32;
    count @1 :UInt32;  # 0 on a device without tiles, and for a view, which computes nothing.
  }

  struct Parameter {
    name @0 :Text;
    value @1 :Text;
  }

  struct Op {
    name @0 :Text;
    type @1 :Text;
    sources @2 :List(Text);  # The ops of the model that it stands for, if not just itself.
    inputs @3 :List(Text);   # Tensor names; an empty one is omitted.
    outputs @4 :List(Text);
    parameters @5 :List(Parameter);
    tiles @6 :Tiles;
    module @7 :Text;
    parent @8 :Text;  # The earlier op that it is nested in, if any.
    branch @9 :Text;  # Of its parent, if only one of several runs.
    domain @10 :Text;  # Empty for ONNX's own ops.
  }

  struct Tensor {
    name @0 :Text;
    dtype @1 :Text;
    shape @2 :List(Int64);
    role @3 :Role;
    tiles @4 :Tiles;
  }

  enum Role {
    activation @0;
    input @1;
    output @2;
    weight @3;
  }
}
