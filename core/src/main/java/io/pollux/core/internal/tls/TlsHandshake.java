package io.pollux.core.internal.tls;

import io.pollux.core.internal.control.Alpn;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One side's handshake, which does no I/O: its records pass through its {@link #cipher}. It is for
 * its loop, except for {@link #runTask}, during which only {@link #close} may be called.
 */
public interface TlsHandshake {
  /** The step that has to come before it can go on. */
  enum Need {
    /** It has records of its own, which {@link RecordCipher#encrypt} gives. */
    OUTPUT,
    TASK,
    /** The handshake waits for the peer. */
    INPUT,
    NOTHING
  }

  /**
   * The outcome of a handshake.
   *
   * @param protocol ALPN's, or empty
   * @param unjudged whether the server has yet to judge this client's certificate, or its lack of
   *     one
   */
  record Agreement(SSLSession session, String protocol, boolean unjudged) {}

  /** The maker of each connection's handshake. */
  interface Factory {
    /** At a server, {@code serverName} is what the client's first record asks for. */
    TlsHandshake create(String serverName, @Nullable Alpn alpn, SharedBios shared)
        throws SSLException;
  }

  Need need() throws SSLException;

  /** Any thread. Does the slow work. A failure of the handshake shows in a later call. */
  void runTask();

  /** For when the handshake first needs nothing, before any of the user's bytes have moved. */
  Agreement establish() throws SSLException;

  /** Returns the cipher for the next record. It may be another after {@link #establish}. */
  RecordCipher cipher();

  /** Returns about how much memory it holds outside the heap. */
  int nativeBytes();

  /** Frees it and its cipher, once any task that is running has ended. */
  void close();
}
