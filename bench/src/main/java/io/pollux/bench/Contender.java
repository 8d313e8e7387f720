package io.pollux.bench;

import io.pollux.bench.loads.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A program to measure, and how to start it. */
record Contender(String name, List<String> command) {
  private static final String JAVA = Child.jdkTool("java");

  /** One of the samples, on one loop and otherwise as users get it. */
  static Contender sample(String name, String... arguments) {
    List<String> jar = List.of(JAVA, "-jar", "samples/target/pollux-samples.jar");
    return new Contender(name, jar).with(arguments).with("--threads", "1", "--port", "0");
  }

  /** A main class of this jar, with the flags that make Netty fastest. */
  static Contender peer(String name, Class<?> main, String... arguments) {
    List<String> command =
        List.of(
            JAVA,
            "--enable-native-access=ALL-UNNAMED",
            "-Dsun.misc.unsafe.memory.access=allow",
            "-Dio.netty.noUnsafe=false",
            "-Dio.netty.buffer.checkBounds=false",
            "-Dio.netty.buffer.checkAccessible=false",
            "-Dio.netty.leakDetection.level=disabled",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    return new Contender(name, command).with(arguments);
  }

  /** Redis does not say which port it took, so a shell does, once it answers there. */
  static Contender redis() throws IOException {
    int port = Load.freeAddress().getPort();
    String script =
        """
        (until redis-cli -p %1$d ping >/dev/null 2>&1 || [ ! -d /proc/$$ ]; do sleep 0.05; done
         echo listening on redis:%1$d) &
        exec redis-server --bind 127.0.0.1 --port %1$d --save '' --appendonly no >/dev/null
        """
            .formatted(port);
    return new Contender("Redis", List.of("sh", "-c", script));
  }

  Contender with(String... arguments) {
    return new Contender(name, Stream.concat(command.stream(), Stream.of(arguments)).toList());
  }

  Contender withJvmFlag(String flag) {
    List<String> extended = new ArrayList<>(command);
    extended.add(1, flag);
    return new Contender(name, extended);
  }
}
