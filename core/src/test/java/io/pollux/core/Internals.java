package io.pollux.core;

import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.tls.keys.Credential;
import javax.net.ssl.X509TrustManager;

/** What the tests of other packages need of this one's insides. */
public final class Internals {
  private Internals() {}

  public static long queuedChunkBytes(EventLoop loop) {
    return loop.transport.pool.usedBytes();
  }

  public static Loop of(EventLoop loop) {
    return loop.loop;
  }

  public static int descriptor(UdpSocket socket) {
    return socket.port.fd;
  }

  public static Credential credential(Identity identity) {
    return identity.credential();
  }

  public static X509TrustManager manager(Trust trust) {
    return trust.manager;
  }
}
