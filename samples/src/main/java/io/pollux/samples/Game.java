package io.pollux.samples;

import io.pollux.core.Datagram;
import io.pollux.core.DatagramHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.UdpSocket;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.samples.flags.ServerFlags;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * A game on the main thread, so its state needs no lock. A player sends two bytes, its speed in x
 * and y. Each tick it gets the tick's number and everyone's position, and at the end an empty
 * datagram.
 */
@Command(name = "game", description = "Runs a 60 Hz game over UDP, with /health on the same port.")
final class Game implements Callable<Integer>, DatagramHandler {
  private static final Duration TICK = Duration.ofSeconds(1).dividedBy(60);
  private static final int SILENT_TICKS_MAX = 60;

  /** The world must fit in a datagram that is not fragmented. */
  private static final int PLAYERS_MAX = 100;

  private final Map<InetSocketAddress, Player> players = new LinkedHashMap<>();
  private final Output world = new Output();
  private long tick;

  @Mixin ServerFlags server = new ServerFlags();

  private static final class Player {
    int x;
    int y;
    byte speedX;
    byte speedY;
    long heardTick;
  }

  @Override
  public Integer call() throws Exception {
    try (EventLoop loop = EventLoop.create()) {
      Scheduler scheduler = Scheduler.builder().loop(loop).handlers(Handlers.onLoop()).start();
      HttpServer health =
          HttpServer.builder(scheduler)
              .serve(server.address(), new Router().get("/health", _ -> health()));
      UdpSocket socket = loop.bindUdp((InetSocketAddress) health.address(), this);
      loop.scheduleAtFixedRate(TICK, TICK, () -> advance(socket));
      ServerFlags.announce(socket.address(), loop::close);
      loop.run();
    }
    return 0;
  }

  private Response health() {
    return Response.json("{\"tick\":" + tick + ",\"players\":" + players.size() + "}");
  }

  @Override
  public void onDatagram(Datagram datagram) {
    Input move = datagram.input();
    InetSocketAddress sender = datagram.sender();
    if (move.available() == 2 && (players.size() < PLAYERS_MAX || players.containsKey(sender))) {
      Player player = players.computeIfAbsent(sender, _ -> new Player());
      player.speedX = move.readByte();
      player.speedY = move.readByte();
      player.heardTick = tick;
    }
  }

  private void advance(UdpSocket socket) {
    world.clear().writeLong(++tick);
    players.values().removeIf(player -> tick - player.heardTick > SILENT_TICKS_MAX);
    for (Player player : players.values()) {
      player.x += player.speedX;
      player.y += player.speedY;
      world.writeInt(player.x).writeInt(player.y);
    }
    players.keySet().forEach(address -> socket.send(world, address));
  }

  @Override
  public void onShutdown(UdpSocket socket) {
    players.keySet().forEach(address -> socket.send(new byte[0], address));
    socket.close();
  }
}
