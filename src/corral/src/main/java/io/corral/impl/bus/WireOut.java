package io.corral.impl.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.election.Leader;
import io.corral.impl.election.Petition;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.value.CacheKey;
import io.vertx.core.buffer.Buffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Writes the fields of a message. */
record WireOut(Buffer buffer) {
  // What each petition begins with.
  static final long ELECT = 1;
  static final long RELEASE = 2;

  WireOut number(long number) {
    buffer.appendLong(number);
    return this;
  }

  WireOut flag(boolean flag) {
    return number(flag ? 1 : 0);
  }

  WireOut errand(Errand errand) {
    return text(errand.verb().name())
        .text(errand.cache())
        .number(errand.version())
        .each(errand.keys(), this::text);
  }

  WireOut label(Parcel.Label label) {
    return text(label.mediaType())
        .text(label.etag())
        .number(label.staleFor())
        .flag(label.keptDownstream());
  }

  WireOut stamp(Stamp stamp) {
    return number(stamp.epoch()).number(stamp.seq());
  }

  WireOut records(Records records) {
    return stamp(records.after()).numbers(records.scopes()).numbers(records.times());
  }

  WireOut key(CacheKey key) {
    return text(key.cache()).number(key.version()).text(key.key());
  }

  void petition(Petition petition) {
    if (petition instanceof Petition.Elect m) {
      number(ELECT)
          .number(m.slot())
          .number(m.ticket())
          .number(m.failedTicket())
          .number(m.interval());
    } else if (petition instanceof Petition.Release m) {
      number(RELEASE).number(m.slot()).number(m.ticket()).number(m.cooldown());
    }
  }

  /** The vacancies come last, where a node that knows of none does not look. */
  void leaders(List<Leader> leaders) {
    each(leaders, one -> number(one.node()).number(one.ticket()).number(one.cooldown()));
    leaders.forEach(one -> number(one.vacantFor()));
  }

  WireOut notes(Map<String, String> notes) {
    notes.forEach((name, text) -> text(name).text(text));
    return this;
  }

  WireOut modes(ModeTable table) {
    return each(
        table.byCache().entrySet(),
        entry ->
            text(entry.getKey())
                .number(entry.getValue().counter())
                .number(entry.getValue().node())
                .text(entry.getValue().mode().name()));
  }

  <T> WireOut each(Collection<T> items, Consumer<T> writer) {
    buffer.appendInt(items.size());
    items.forEach(writer);
    return this;
  }

  WireOut numbers(long[] numbers) {
    buffer.appendInt(numbers.length);
    Arrays.stream(numbers).forEach(buffer::appendLong);
    return this;
  }

  WireOut bytes(byte[] bytes) {
    buffer.appendInt(bytes.length).appendBytes(bytes);
    return this;
  }

  WireOut text(String text) {
    return bytes(text.getBytes(UTF_8));
  }
}
