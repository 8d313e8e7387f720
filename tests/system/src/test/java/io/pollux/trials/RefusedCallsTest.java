package io.pollux.trials;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.ChildProcess;
import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.FileWatch;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.LoopGroup;
import io.pollux.core.LoopOptions;
import io.pollux.core.Stdio;
import io.pollux.core.UdpOptions;
import io.pollux.core.UdpSocket;
import io.pollux.linux.Errno;
import io.pollux.linux.Refusals;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A call that is refused costs its optimisation, or else fails by name whatever needs it. */
class RefusedCallsTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private static final String NO_QUEUE_SIZES = "IOCTL GETSOCKOPT";

  private static final List<String> DISPENSABLE =
      List.of(
          "SENDFILE",
          "SPLICE",
          "SPLICE_OUT",
          "PIPE2",
          "FCNTL",
          "LSEEK",
          "IOCTL",
          "GETSOCKOPT",
          "SETSOCKOPT",
          "RECVMMSG",
          "SENDMMSG",
          "PRLIMIT64",
          "SOCKETPAIR",
          "IO_URING_SETUP",
          "IO_URING_ENTER",
          "EPOLL_PWAIT2",
          "SOCKET_INET6",
          "SHUTDOWN");
  private static final List<String> NEEDED_TO_START =
      List.of(
          "MMAP",
          "EPOLL_CREATE1",
          "EPOLL_CTL",
          "EVENTFD2",
          "TIMERFD_CREATE",
          "TIMERFD_SETTIME",
          "SOCKET",
          "BIND",
          "LISTEN",
          "CONNECT",
          "GETSOCKNAME");
  private static final List<String> NEEDED_FOR_TRAFFIC =
      List.of("ACCEPT4", "RECVFROM", "SENDTO", "OPENAT", "SENDFILE PREAD64", "SPLICE_OUT READ");

  private static final List<String> NEEDED_BY_ONE_FEATURE =
      List.of("PIDFD_OPEN", "INOTIFY_INIT1", "INOTIFY_ADD_WATCH");

  /** Tried by tests of their own, or only in place of another, or needed by the JVM itself. */
  private static final List<String> OTHERS =
      List.of(
          "PPOLL",
          "TEE",
          "EPOLL_PWAIT",
          "RECVMSG",
          "SENDMSG",
          "WRITE",
          "CLOSE",
          "MUNMAP",
          "KILL",
          "WAITID",
          "INOTIFY_RM_WATCH");

  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  private final LoopOptions options =
      LoopOptions.builder()
          .shutdownTimeout(Duration.ZERO)
          .onError((_, cause) -> leaks.errors.add(cause))
          .build();
  private final byte[] content = new byte[2 << 20];
  private final BlockingQueue<Throwable> failures = new LinkedBlockingQueue<>();

  RefusedCallsTest() {
    new Random(1).nextBytes(content);
  }

  @Test
  void everyCallIsAccountedFor() {
    assertThat(
            Stream.of(
                    DISPENSABLE, NEEDED_TO_START, NEEDED_FOR_TRAFFIC, NEEDED_BY_ONE_FEATURE, OTHERS)
                .flatMap(List::stream)
                .flatMap(names -> Stream.of(names.split(" "))))
        .containsAll(Refusals.calls());
  }

  @ParameterizedTest
  @FieldSource("DISPENSABLE")
  void trafficFlowsWithout(String call) throws Exception {
    for (int errno : List.of(Errno.ENOSYS, Errno.EPERM)) {
      try (Refusals refusals = new Refusals(call, errno);
          LoopGroup loops = LoopGroup.start(1, options);
          Socket client = connect(proxyToAFileServer(loops.next()))) {
        client.getOutputStream().write(1);
        assertThat(client.getInputStream().readNBytes(content.length)).isEqualTo(content);
        assertExchangesDatagrams(loops.next());
        // Whether the ring and the finer wait are tried at all depends on where the test runs.
        assertThat(
                refusals.wereAllMet()
                    || call.matches("IO_URING.*|SOCKETPAIR|EPOLL_PWAIT2|SHUTDOWN"))
            .as("it was tried")
            .isTrue();
      }
    }
  }

  @ParameterizedTest
  @FieldSource("NEEDED_TO_START")
  void startingFailsByNameWithout(String call) {
    refuse(call);
    assertThatThrownBy(
            () -> {
              EventLoop loop = leaks.closeLater(EventLoop.create(options));
              loop.backendFd();
              var address = (InetSocketAddress) loop.listen(ANY_PORT, _ -> _ -> {}).address();
              loop.bindUdp(ANY_PORT, UdpOptions.builder().connectTo(address).build(), _ -> {});
            })
        .hasMessageContaining("ENOSYS");
  }

  @ParameterizedTest
  @FieldSource("NEEDED_FOR_TRAFFIC")
  void trafficFailsByNameAndTheLoopLivesWithout(String calls) throws Exception {
    refuse(calls);
    LoopOptions collecting =
        LoopOptions.builder()
            .shutdownTimeout(Duration.ZERO)
            .onError((_, cause) -> failures.add(cause))
            .build();
    EventLoop loop = leaks.closeLater(LoopGroup.start(1, collecting)).next();
    Socket client = leaks.closeLater(connect(proxyToAFileServer(loop)));
    client.getOutputStream().write(1);
    until(
        "the errno is named",
        () -> failures.stream().anyMatch(it -> it.toString().contains("ENOSYS")));
    letPass(loop, ofMillis(1));
  }

  @ParameterizedTest
  @FieldSource("NEEDED_BY_ONE_FEATURE")
  void oneFeatureFailsByNameAndTheOtherWorksWithout(String call) throws Exception {
    refuse(call);
    EventLoop loop = running();
    Callable<?> child = () -> get(ChildProcess.builder("true").start(loop).exit());
    Callable<?> watch = () -> FileWatch.builder(directory).start(loop, (_, _) -> {});
    boolean ofChildren = call.equals("PIDFD_OPEN");
    assertThatThrownBy((ofChildren ? child : watch)::call)
        .hasMessageContainingAll("ENOSYS", ofChildren ? "pidfd_open" : "watch");
    assertThat((ofChildren ? watch : child).call()).isNotNull();
  }

  @Test
  void aNamedPipeStillFeedsAChildWithoutTee() throws Exception {
    refuse("TEE");
    Tool.run(directory, "mkfifo fifo");
    Path fifo = directory.resolve("fifo");
    ChildProcess child =
        ChildProcess.builder("sh", "-c", "read code; exit $code")
            .stdin(Stdio.file(fifo))
            .start(running());
    Files.writeString(fifo, "7\n");
    assertThat(get(child.exit()).code()).isEqualTo(7);
  }

  @Test
  void loopThatCannotWaitSaysSo() {
    refuse("EPOLL_PWAIT");
    assertThatThrownBy(EventLoop.create(options)::runNoWait).hasMessageContaining("ENOSYS");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GETSOCKOPT", "GETSOCKNAME"})
  void connectStillTellsSuccessFromFailureWithout(String call) throws Exception {
    refuse(call);
    EventLoop loop = running();
    SocketAddress address;
    try (ServerSocket server = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
      address = server.getLocalSocketAddress();
      assertThat(get(loop.connect(address, _ -> _ -> {})).remoteAddress()).isEqualTo(address);
    }
    assertThatThrownBy(() -> get(loop.connect(address, _ -> _ -> {})))
        .hasCauseInstanceOf(ConnectException.class);
    assertThat(loop.listen(address, _ -> _ -> {}).address()).isEqualTo(address);
  }

  @Test
  void optionThatWasAskedForIsNotDroppedInSilence() {
    refuse("SETSOCKOPT");
    ListenerOptions shared = ListenerOptions.builder().reusePort(true).build();
    assertThatThrownBy(() -> running().listen(ANY_PORT, shared, _ -> _ -> {}))
        .hasMessageContaining("SO_REUSEPORT");
  }

  @Test
  void attachedLoopIsGivenTurnsWithoutPpoll() throws Exception {
    refuse("PPOLL");
    EventLoop loop = leaks.closeLater(EventLoop.create(options));
    ExecutorService host = leaks.closeLater(Executors.newSingleThreadExecutor());
    leaks.closeLater(Embedding.attach(loop, host));
    letPass(loop, ofMillis(20));
  }

  @Test
  void embeddedLoopLeavesTheFinerWaitAlone() {
    Refusals refusals = refuse("EPOLL_PWAIT2");
    EventLoop loop = leaks.closeLater(EventLoop.create(options));
    loop.backendFd();
    loop.schedule(ofMillis(50), () -> {});
    loop.run();
    assertThat(refusals.wereAllMet()).isFalse();
  }

  /** It reads too little in a timeout to make the socket writable. */
  @ParameterizedTest
  @ValueSource(strings = {"IOCTL", NO_QUEUE_SIZES})
  void slowReaderIsKeptUntilItStopsWithout(String calls) throws Exception {
    refuse(calls);
    EventLoop loop = running();
    Ending ending = new Ending();
    Listener listener =
        listen(
            loop,
            ConnectionOptions.builder().stallTimeout(ofMillis(800)).pauseWhenUnwritable(false),
            connection -> {
              connection.write(new byte[16 << 20]);
              return ending;
            });
    Socket client = leaks.closeLater(new Socket());
    client.setReceiveBufferSize(64 * 1024);
    client.connect(listener.address());
    for (int i = 0; i < 150; i++) {
      assertThat(client.getInputStream().readNBytes(12 * 1024)).hasSize(12 * 1024);
      letPass(loop, ofMillis(20));
    }
    assertThat(ending.reason).isNotDone();
    assertThat(get(ending.reason)).isSameAs(CloseReason.STALL_TIMEOUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"IOCTL", NO_QUEUE_SIZES})
  void gracefulCloseFinishesThoughThePeerStaysWithout(String calls) throws Exception {
    refuse(calls);
    Ending ending = new Ending();
    Listener listener =
        listen(
            running(),
            ConnectionOptions.builder().closeTimeout(ofMillis(300)),
            connection -> {
              connection.write("bye");
              connection.close();
              return ending;
            });
    Socket client = leaks.closeLater(connect(listener));
    assertThat(client.getInputStream().readAllBytes()).asString().isEqualTo("bye");
    assertThat(get(ending.reason)).isSameAs(CloseReason.FINISHED);
  }

  @Test
  void drainAnswersARequestThatHasArrivedWithoutIoctl() throws Exception {
    refuse("IOCTL");
    EventLoop loop = leaks.closeLater(EventLoop.create(options));
    Listener listener = loop.listen(ANY_PORT, connection -> connection::write);
    Socket client = leaks.closeLater(connect(listener));
    while (listener.connectionCount() == 0) {
      loop.runOnce();
    }
    client.getOutputStream().write(7);
    client.shutdownOutput();
    var _ = loop.shutdown(Duration.ofSeconds(20));
    loop.run();
    assertThat(client.getInputStream().readAllBytes()).containsExactly(7);
  }

  @Test
  void lookingForARequestDoesNotHideAResetWithoutIoctl() throws Exception {
    refuse("IOCTL");
    EventLoop loop = leaks.closeLater(EventLoop.create(options));
    Ending ending = new Ending();
    Listener listener = loop.listen(ANY_PORT, _ -> ending);
    try (Socket client = connect(listener)) {
      while (listener.connectionCount() == 0) {
        loop.runOnce();
      }
      client.setSoLinger(true, 0);
    }
    var _ = loop.shutdown(Duration.ofSeconds(20));
    loop.run();
    assertThat(ending.reason).isCompletedWithValue(CloseReason.IO_FAILED);
  }

  private Refusals refuse(String calls) {
    return leaks.closeLater(new Refusals(calls, Errno.ENOSYS));
  }

  private EventLoop running() {
    return leaks.closeLater(LoopGroup.start(1, options)).next();
  }

  private static Listener listen(
      EventLoop loop, ConnectionOptions.Builder each, HandlerFactory handlers) throws IOException {
    return loop.listen(
        ANY_PORT, ListenerOptions.builder().connections(each.build()).build(), handlers);
  }

  /** The file comes in answer to the first byte. */
  private Listener proxyToAFileServer(EventLoop loop) throws IOException {
    Path file = Files.write(directory.resolve("leak-checked"), content);
    Listener server =
        loop.listen(
            ANY_PORT,
            connection ->
                new Ending() {
                  @Override
                  public void onData(Input input) throws IOException {
                    input.skip(input.available());
                    connection.sendFile(file);
                  }
                });
    return loop.listen(
        new InetSocketAddress(0),
        client -> {
          client.pause();
          var _ =
              loop.connect(server.address(), _ -> new Ending())
                  .thenCompose(backend -> Connection.pipe(client, backend));
          return new Ending();
        });
  }

  private static void assertExchangesDatagrams(EventLoop loop) throws Exception {
    BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    UdpSocket server =
        loop.bindUdp(new InetSocketAddress(0), datagram -> datagram.reply(datagram.input()));
    UdpSocket client =
        loop.bindUdp(ANY_PORT, datagram -> replies.add(datagram.input().readString()));
    for (byte digit = '1'; digit <= '3'; digit++) {
      client.send(
          new byte[] {digit, digit},
          new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port()));
    }
    assertThat(List.of(next(replies), next(replies), next(replies)))
        .containsExactly("11", "22", "33");
  }

  private static Socket connect(Listener listener) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), listener.port());
    socket.setSoTimeout(20_000);
    return socket;
  }

  private static void letPass(EventLoop loop, Duration time) throws Exception {
    CompletableFuture<Boolean> passed = new CompletableFuture<>();
    loop.schedule(time, () -> passed.complete(true));
    get(passed);
  }

  private class Ending implements ConnectionHandler {
    final CompletableFuture<CloseReason> reason = new CompletableFuture<>();

    @Override
    public void onData(Input input) throws IOException {}

    @Override
    public void onClose(Connection connection, CloseReason why, Throwable cause) {
      if (cause != null) {
        failures.add(cause);
      }
      reason.complete(why);
    }
  }
}
