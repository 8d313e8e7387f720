package io.pollux.core;

import io.pollux.testing.TimerHold;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** The base of the tests that run once per {@link Variant}, on real loopback sockets. */
public abstract class SocketSuite {
  protected static final int KIB = 1024;
  protected static final int MIB = 1024 * KIB;
  public static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  public static final HandlerFactory ECHO = connection -> input -> connection.write(input);

  @RegisterExtension protected final Loops loops = new Loops();
  @Parameter protected Variant variant;

  @TempDir protected Path directory;
  private EventLoop loop;
  private int socketFiles;

  @BeforeEach
  void choosePath() throws IOException {
    variant.assumeAvailable();
    loops.io = variant.path::open;
    System.setProperty("pollux.tls", variant.isOpenSsl() ? "openssl" : "jdk");
  }

  @AfterEach
  void forgetEngine() {
    System.clearProperty("pollux.tls");
  }

  protected SocketSuite() {}

  /** Returns the loop that the methods below use. */
  protected EventLoop loop() {
    if (loop == null) {
      loop = loops.running();
    }
    return loop;
  }

  protected LoopGroup useGroup(int count, UnaryOperator<LoopOptions.Builder> options) {
    LoopGroup group = loops.group(count, options);
    loop = group.next();
    return group;
  }

  /** Makes {@link #loop} a new one, whose timers wait for the release. */
  protected TimerHold useLoopWithTimersHeld() throws Exception {
    LoopGroup group = useGroup(1, options -> options.workPerPhase(1));
    return TimerHold.begin(loops, group.loops(), (it, task) -> it.schedule(Duration.ZERO, task));
  }

  protected SocketAddress freeAddress() {
    return variant.isUnix()
        ? UnixDomainSocketAddress.of(directory.resolve("socket" + socketFiles++))
        : ANY_PORT;
  }

  protected static String uniqueName() {
    return "pollux-test-" + ProcessHandle.current().pid() + "-" + System.nanoTime();
  }

  protected ConnectionOptions.Builder serverOptions() {
    ConnectionOptions.Builder options = ConnectionOptions.builder();
    return variant.isTls() ? options.tls(Certificates.server()) : options;
  }

  protected ConnectionOptions.Builder clientOptions() {
    ConnectionOptions.Builder options = ConnectionOptions.builder();
    return variant.isTls() ? options.tls(Certificates.client()) : options;
  }

  protected ListenerOptions.Builder listenerOptions(
      UnaryOperator<ConnectionOptions.Builder> options) {
    return ListenerOptions.builder().connections(options.apply(serverOptions()).build());
  }

  protected Listener listen(HandlerFactory handlers) throws IOException {
    return listen(options -> options, handlers);
  }

  protected Listener listen(
      UnaryOperator<ConnectionOptions.Builder> options, HandlerFactory handlers)
      throws IOException {
    return loop().listen(freeAddress(), listenerOptions(options).build(), handlers);
  }

  protected Peer connect(Listener listener) throws IOException {
    Peer peer = loops.closeLater(Peer.connect(listener.address()));
    if (variant.isTls()) {
      peer.startTls();
    }
    return peer;
  }

  /** Returns the peer of a new connection that {@code probe} handles. */
  protected Peer open(Probe probe) throws Exception {
    return open(options -> options, probe);
  }

  protected Peer open(UnaryOperator<ConnectionOptions.Builder> options, Probe probe)
      throws Exception {
    Peer peer = connect(listen(options, probe));
    probe.awaitOpen();
    return peer;
  }

  /** Writes until the kernel's buffers are full and output waits in the connection. */
  protected static long fill(Connection connection) throws Exception {
    byte[] block = new byte[MIB];
    long written = 0;
    do {
      connection.write(block);
      written += block.length;
      Loops.assertSleeps(connection.loop());
    } while (connection.isWritable());
    return written;
  }

  protected static ConnectionOptions.Builder smallBuffer(ConnectionOptions.Builder options) {
    return options.sendBufferBytes(
        128 * KIB); // under two segments, each would wait for a delayed ACK
  }
}
