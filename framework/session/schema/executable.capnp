# The message inside a saved executable. docs/executables.md describes the file round it.
@0xe3d94a17b5c80f62;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("tilecheck::stored");

struct Executable {
  report @0 :Data;  # CBOR.
  graph @1 :Program;

  struct Program {
    name @0 :Text;
    opset @1 :UInt32;
    values @2 :List(Value);  # The inputs first. Everything else refers to these by index.
    inputCount @3 :UInt32;
    nodes @4 :List(Node);
    outputs @5 :List(Output);
  }

  struct Type {
    dtype @0 :Text;
    shape @1 :List(Int64);
  }

  struct Blob {
    type @0 :Type;
    offset @1 :UInt64;  # From the start of the weights; a multiple of 64.
  }

  struct Value {
    name @0 :Text;
    type @1 :Type;
    data @2 :Blob;  # Of a weight, and of a body's input that stands for one.
  }

  struct Output {
    name @0 :Text;
    value @1 :UInt32;
  }

  struct Node {
    name @0 :Text;
    type @1 :Text;
    domain @2 :Text;
    opset @3 :UInt32;
    inputs @4 :List(Int32);  # -1 is omitted.
    outputs @5 :List(UInt32);
    attributes @6 :List(Attribute);
    bodies @7 :List(Program);
    activation @8 :UInt8;  # None, Relu, LeakyRelu, Clip, Sigmoid, Tanh, Gelu, Gelu with tanh.
    alpha @9 :Float32;
    beta @10 :Float32;
    inPlace @11 :Int32 = -1;
  }

  struct Attribute {
    name @0 :Text;
    union {
      integer @1 :Int64;
      real @2 :Float32;
      text @3 :Text;
      integers @4 :List(Int64);
      reals @5 :List(Float32);
      texts @6 :List(Text);
      tensor @7 :Blob;
    }
  }
}
