package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import java.net.InetSocketAddress;

/** Traffic through a tunnel or a proxy, whose backend runs here too. */
public record RelayLoad(InetSocketAddress address, HandlerFactory backend, Load front)
    implements Load {
  @Override
  public void start(EventLoop loop, InetSocketAddress relay, Tally tally) throws Exception {
    loop.listen(address, backend);
    front.start(loop, relay, tally);
  }
}
