package io.pollux.linux.openssl;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** A copy of a client's session, with which later connections resume it. Safe for any thread. */
public final class SslTicket {
  private final MemorySegment session;

  /** Takes the session, which the collector frees. */
  @SuppressWarnings("restricted")
  SslTicket(long pointer) {
    session =
        MemorySegment.ofAddress(pointer)
            .reinterpret(Arena.ofAuto(), it -> Libssl.SSL_SESSION_free.call(it.address()));
  }

  /** A connection marks its own session as spent, so each gets a copy. The caller frees that. */
  long copy() throws SslError {
    try {
      return SslError.checkPointer(Libssl.SSL_SESSION_dup.call(session.address()));
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
