import exchange.core2.core.common.cmd.CommandResultCode;
import exchange.core2.core.common.cmd.OrderCommand;
import java.util.Arrays;

/** Timed as Pitside's contestants are: a batch is first turned into commands, and only applying it counts. */
abstract class Batched implements Contestant {
    private final OrderCommand[] batch;

    Batched(int batchSize) {
        batch = new OrderCommand[batchSize];
        Arrays.setAll(batch, index -> new OrderCommand());
    }

    /** Applies the first `count` commands. */
    abstract void apply(OrderCommand[] commands, int count, Executions executions);

    @Override
    public final long run(Steps steps, Executions executions) {
        long nanoseconds = 0;
        for (int first = 0; first < steps.count(); first += batch.length) {
            nanoseconds += runBatch(steps, first, Math.min(batch.length, steps.count() - first), executions);
        }
        return nanoseconds;
    }

    private long runBatch(Steps steps, int first, int count, Executions executions) {
        for (int index = 0; index < count; ++index) {
            steps.decode(first + index, batch[index]);
            batch[index].resultCode = CommandResultCode.VALID_FOR_MATCHING_ENGINE; // unless a risk stage objects
            batch[index].matcherEvent = null;
        }
        long start = System.nanoTime();
        apply(batch, count, executions);
        return System.nanoTime() - start;
    }
}
