package io.pollux.bench;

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

  Contender with(String... arguments) {
    return new Contender(name, Stream.concat(command.stream(), Stream.of(arguments)).toList());
  }

  Contender withJvmFlag(String flag) {
    List<String> extended = new ArrayList<>(command);
    extended.add(1, flag);
    return new Contender(name, extended);
  }
}
