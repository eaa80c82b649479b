#include <pitside/cli/trader/main.hpp>
#include <pitside/trader/strategy/quoter.hpp>

using namespace pitside;
using namespace pitside::trader;

/// Joins a side's best price only while that side is thick enough to hold.
class Imbalance final : public Strategy {
public:
    void declare(Parameters& parameters) override {
        parameters.add("lots", &lots_, {1, 1e6}, "The size of a quote");
        parameters.add("least_share", &least_share_, {0, 1}, "Of the two best levels, the least that ours must have");
    }

    void on_book(Desk& desk, const BookView& book) override {
        if (book.instrument() != quoter_.instrument() || !book.live()) return;
        for (const Side side : {Side::buy, Side::sell}) {
            const PriceLevel ours = quoter_.best_of_others(desk, side);
            const PriceLevel theirs = quoter_.best_of_others(desk, opposite(side));
            const auto both = static_cast<double>((ours.qty + theirs.qty).count);
            const bool thick = static_cast<double>(ours.qty.count) >= least_share_ * both;

            const Lots position = desk.position(book.instrument()).qty;
            const bool full = (side == Side::buy ? position : -position) >= Lots{5 * lots_};
            thick && !full ? quoter_.quote(desk, side, ours.price, Lots{lots_}) : quoter_.withdraw(desk, side);
        }
    }

private:
    std::int64_t lots_ = 10;
    double least_share_ = 0.3;
    Quoter quoter_;
};

int main(int argc, char** argv) {
    Registry strategies;
    strategies.add<Imbalance>("imbalance", "Quotes the side of the book that is thick");
    return cli::trader_main(argc, argv, strategies);
}
