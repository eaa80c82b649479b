#include "pitside/protocol/fix/codes.hpp"

#include "bench/fix/parts.hpp"
#include "bench/support/program.hpp"

namespace pitside::bench {

void put_order(fix::Writer& fields, const PlaceOrder& order, const Market& market, const fix::TimeText& now) {
    fields.put(fix::tag::cl_ord_id, order.id)
        .put(fix::tag::symbol, market.name)
        .put(fix::tag::side, fix::code_of(order.side));
    fields.put(fix::tag::ord_type, '2').put(fix::tag::time_in_force, fix::code_of(order.tif));
    fields.put(fix::tag::order_qty, order.qty.count, market.lot).put(fix::tag::price, order.price.count, market.tick);
    fields.put(fix::tag::transact_time, now);
    if (order.stp != SelfTradeMode{}) fields.put(fix::tag::self_match_prevention_instruction, fix::code_of(order.stp));
}

}  // namespace pitside::bench

int main(int argc, char** argv) {
    using namespace pitside::bench;
    return run_program("fix", {argv, argv + argc}, [](Report& report, bool quick) {
        measure_codec(report, quick);
        measure_order_entry(report, quick);
    });
}
