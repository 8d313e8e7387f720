import org.jspecify.annotations.NullMarked;

/**
 * The event loop, timers and sockets. Start at {@link io.pollux.core.LoopGroup} or {@link
 * io.pollux.core.EventLoop}, and run with {@code --enable-native-access=io.pollux.linux}.
 */
@SuppressWarnings("module") // the modules that the export names are compiled later
@NullMarked
module io.pollux.core {
  requires io.pollux.linux;
  requires static jdk.jfr;
  requires static org.jspecify;

  uses java.net.spi.InetAddressResolverProvider;

  exports io.pollux.core;
  exports io.pollux.core.internal.control to
      io.pollux.scheduler,
      io.pollux.http;
  exports io.pollux.core.internal.jfr to
      io.pollux.scheduler,
      io.pollux.http;
}
