package io.pollux.core;

/** Gives each new connection its handler. */
@FunctionalInterface
public interface HandlerFactory {
  /**
   * Runs on the connection's loop, before any other callback of it. It may already write, pause or
   * close. If it throws, the connection is reset.
   */
  ConnectionHandler open(Connection connection) throws Exception;
}
