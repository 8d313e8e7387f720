package io.pollux.core.internal.tls;

import io.pollux.core.internal.control.Alpn;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One side of TLS, which turns records into data and back, and does no I/O. It is for its loop,
 * except for {@link #runTask}, during which only {@link #close} may be called.
 */
public interface TlsEngine {
  /** What has to happen before it can go on. */
  enum Need {
    /** It has records of its own, which {@link #encrypt} gives. */
    OUTPUT,
    TASK,
    /** The handshake waits for the peer. */
    INPUT,
    NOTHING
  }

  /**
   * What the handshake settled.
   *
   * @param protocol ALPN's, or empty
   * @param unjudged whether the server has yet to judge this client's certificate, or its lack of
   *     one
   */
  record Agreement(SSLSession session, String protocol, boolean unjudged) {}

  /** Makes the engine of each connection. */
  interface Factory {
    /** At a server, {@code serverName} is what the client's first record asks for. */
    TlsEngine create(String serverName, @Nullable Alpn alpn, SharedBios shared) throws SSLException;
  }

  Need need() throws SSLException;

  /** Any thread. Does the slow work. A failure of the handshake shows in a later call. */
  void runTask();

  /** For when the handshake first needs nothing, before any of the user's bytes have moved. */
  Agreement establish() throws SSLException;

  /**
   * Takes the whole record of this length that {@code records} begins with, unless it first needs a
   * task.
   */
  void decrypt(ByteBuffer records, int recordBytes, ByteBuffer plain) throws SSLException;

  /**
   * Gives its own records, or else one with some of {@code plain}, or nothing if its output is
   * closed.
   */
  void encrypt(ByteBuffer plain, ByteBuffer records) throws SSLException;

  /** Returns whether the peer has sent close_notify. */
  boolean isInputClosed();

  void closeOutput();

  /** Returns about how much memory its handshake holds outside the heap. */
  int nativeBytes();

  /** Frees it, once any task that is running has ended. */
  void close();
}
