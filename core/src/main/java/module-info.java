import org.jspecify.annotations.NullMarked;

/**
 * The event loop, timers and sockets. Start at {@link io.pollux.core.LoopGroup} or {@link
 * io.pollux.core.EventLoop}, and run with {@code --enable-native-access=io.pollux.linux}.
 */
@NullMarked
module io.pollux.core {
  requires io.pollux.linux;
  requires jdk.jfr;
  requires static org.jspecify;

  exports io.pollux.core;
}
