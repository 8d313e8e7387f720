package io.pollux.linux.openssl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Certificates and keys between DER and OpenSSL's objects. */
final class Der {
  private Der() {}

  /** Takes one of the {@code d2i} functions. The caller frees the result. */
  static long decode(Libssl function, byte[] der) throws SslError {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocateFrom(JAVA_BYTE, der);
      long object =
          function.call(0, arena.allocateFrom(JAVA_LONG, bytes.address()).address(), der.length);
      bytes.fill((byte) 0); // it may be a key
      return SslError.checkPointer(object);
    }
  }

  static byte[] ofCertificate(long x509) throws SslError {
    int length = (int) Libssl.i2d_X509.call(x509, 0);
    SslError.check(length);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocate(length);
      SslError.check(
          Libssl.i2d_X509.call(x509, arena.allocateFrom(JAVA_LONG, bytes.address()).address()));
      return bytes.toArray(JAVA_BYTE);
    }
  }
}
