import exchange.core2.core.common.cmd.OrderCommand;
import exchange.core2.core.orderbook.IOrderBook;
import java.util.Arrays;

/** Its direct order book, with no funds or checks. */
final class BookAlone extends Batched {
    private final IOrderBook[] books;

    BookAlone(Setup setup, int batchSize) {
        super(batchSize);
        books = new IOrderBook[setup.markets()];
        Arrays.setAll(books, setup.matchingEngine().getOrderBooks()::get);
    }

    @Override
    void apply(OrderCommand[] commands, int count, Executions executions) {
        for (int index = 0; index < count; ++index) {
            OrderCommand command = commands[index];
            command.resultCode = IOrderBook.processCommand(books[command.symbol], command);
            executions.collect(command);
        }
    }
}
