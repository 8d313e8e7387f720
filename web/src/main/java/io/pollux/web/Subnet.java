package io.pollux.web;

import java.math.BigInteger;
import java.net.InetAddress;

/** The addresses that share their first bits with one. */
record Subnet(InetAddress base, int bits) {
  static Subnet parse(String range) {
    String[] parts = range.split("/", 2);
    InetAddress base = InetAddress.ofLiteral(parts[0]);
    int allBits = Byte.SIZE * base.getAddress().length;
    if (parts.length == 2
        && (!parts[1].matches("\\d{1,3}") || Integer.parseInt(parts[1]) > allBits)) {
      throw new IllegalArgumentException(
          "the prefix of " + range + " must be from 0 to " + allBits);
    }
    return new Subnet(base, parts.length == 2 ? Integer.parseInt(parts[1]) : allBits);
  }

  boolean contains(InetAddress address) {
    byte[] ours = base.getAddress();
    byte[] theirs = address.getAddress();
    return ours.length == theirs.length
        && new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength()
            <= Byte.SIZE * ours.length - bits;
  }
}
