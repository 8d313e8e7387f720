package io.pollux.scheduler.internal;

import io.pollux.scheduler.Resolver;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/** The JDK's resolver. It is one object, so that a scheduler can tell it from a user's. */
public enum SystemResolver implements Resolver {
  INSTANCE;

  @Override
  public List<InetAddress> resolve(String host) throws IOException {
    return List.of(InetAddress.getAllByName(host));
  }
}
