package io.corral.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * Makes a real Redis differ as a provider's does, by rewriting the commands on their way to it.
 * Commands are lists of words, with a character for each byte.
 */
public final class ProviderProxy implements AutoCloseable {
  private final RedisRelay relay;
  private final Map<String, UnaryOperator<List<String>>> rules = new ConcurrentHashMap<>();
  private final Map<String, String> scripts = new ConcurrentHashMap<>();
  private volatile String prelude = "";

  public ProviderProxy(RedisServer server) {
    relay = new RedisRelay(server, this::carryRequests);
  }

  public int port() {
    return relay.port();
  }

  public String url() {
    return relay.url();
  }

  /** Fails over: drops every connection, and leads new ones to another server. */
  public void moveTo(RedisServer server) throws IOException {
    relay.leadTo(server);
    relay.cutConnections();
  }

  /** Answers a command with the value of a Lua expression. */
  public ProviderProxy answer(String command, String lua) {
    rules.put(command, words -> List.of("EVAL", "return " + lua, "0"));
    return this;
  }

  public ProviderProxy reject(String command, String error) {
    return answer(command, "{err = [[" + error + "]]}");
  }

  /** Takes {@code MGET} and {@code UNLINK} of one key only. */
  public ProviderProxy rejectSeveralKeys() {
    List<String> error =
        List.of(
            "EVAL",
            "return {err = [[CROSSSLOT Keys in request don't hash to the same slot]]}",
            "0");
    List.of("MGET", "UNLINK")
        .forEach(command -> rules.put(command, words -> words.size() > 2 ? error : words));
    return this;
  }

  /** Puts Lua before every script. */
  public synchronized ProviderProxy beforeScripts(String lua) {
    prelude += lua + "\n";
    return this;
  }

  public ProviderProxy forbidInfoInScripts() {
    return inScriptsInfoIs("{err = 'ERR This Redis command is not allowed from scripts'}");
  }

  /** Replaces a Lua pattern in what {@code INFO} tells clients and scripts. */
  public ProviderProxy editInfo(String pattern, String replacement) {
    String edited = "(string.gsub(%s, '" + pattern + "', '" + replacement + "'))";
    return answer("INFO", edited.formatted("redis.call('INFO')"))
        .inScriptsInfoIs(edited.formatted("real.call(command, ...)"));
  }

  private ProviderProxy inScriptsInfoIs(String lua) {
    return beforeScripts(
        """
        local real = redis
        local function through(call, raises)
          return function(command, ...)
            if string.upper(command) ~= 'INFO' then return call(command, ...) end
            local reply = %s
            return raises and type(reply) == 'table' and error(reply) or reply
          end
        end
        local redis = setmetatable({call = through(real.call, true), pcall = through(real.pcall)},
          {__index = real})
        """
            .formatted(lua));
  }

  @Override
  public void close() throws IOException {
    relay.stopListening();
  }

  private void carryRequests(InputStream client, OutputStream server) throws IOException {
    InputStream in = new BufferedInputStream(client);
    while (true) {
      List<String> words = rewrite(read(in));
      StringBuilder request = new StringBuilder("*" + words.size() + "\r\n");
      words.forEach(word -> request.append("$" + word.length() + "\r\n" + word + "\r\n"));
      server.write(request.toString().getBytes(ISO_8859_1));
    }
  }

  private List<String> rewrite(List<String> words) {
    String command = words.get(0).toUpperCase(Locale.ROOT);
    if (rules.containsKey(command)) {
      return rules.get(command).apply(words);
    }
    if (command.equals("EVAL")) {
      scripts.put(digest(words.get(1)), words.get(1));
      words.set(1, prelude + words.get(1));
    } else if (command.equals("EVALSHA") && scripts.containsKey(words.get(1))) {
      words.set(0, "EVAL");
      words.set(1, prelude + scripts.get(words.get(1)));
    }
    return words;
  }

  private static List<String> read(InputStream in) throws IOException {
    List<String> words = new ArrayList<>();
    for (int left = length(in); left > 0; left--) {
      words.add(new String(in.readNBytes(length(in)), ISO_8859_1));
      in.skipNBytes(2);
    }
    return words;
  }

  private static int length(InputStream in) throws IOException {
    int length = 0;
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new IOException("the connection closed");
      }
      length = Character.isDigit(next) ? length * 10 + next - '0' : length;
    }
    return length;
  }

  private static String digest(String script) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-1").digest(script.getBytes(ISO_8859_1)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
