operation.state.reserved: محجوزة
operation.state.settled: تمت تسويتها
operation.state.released: فُكّ حجزها
operation.state.uncertain: غير مؤكدة النتيجة

operation.cause.header: ذكرت الخدمة الخلفية التكلفة في ترويسة.
operation.cause.trailer: ذكرت الخدمة الخلفية التكلفة في ترويسة ختامية.
operation.cause.body: ذكرت الخدمة الخلفية التكلفة في محتوى ردّها.
operation.cause.usage: حُسبت التكلفة من رموز النموذج التي أُبلغ عنها.
operation.cause.as_reserved: نجحت العملية دون ذكر تكلفة، فاحتُسب المبلغ المحجوز.
operation.cause.unsent: لم يُرسَل شيء إلى الخدمة الخلفية. يمكن إعادة المحاولة بالمفتاح نفسه.
operation.cause.status: يفيد رمز حالة الخدمة الخلفية بأن العمل لم يُنفَّذ.
operation.cause.timeout: لم تُكمل الخدمة الخلفية ردّها في الوقت المحدد.
operation.cause.broken: انقطع الاتصال بعد إرسال الطلب.
operation.cause.ambiguous_status: لا يبيّن رمز حالة الخدمة الخلفية هل نُفِّذ العمل أم لا.
operation.cause.no_usage: انتهى الرد قبل أن يذكر الاستخدام.
operation.cause.unreadable_cost: ذكرت الخدمة الخلفية تكلفة تعذّرت قراءتها.
operation.cause.crash: توقفت البوابة، أو انقطعت عن مخزنها، قبل تسجيل النتيجة.
operation.cause.pending: يكتمل العمل لاحقًا، ويتولى التطبيق تسويته.
operation.cause.by_hand: تمت مطابقتها يدويًا.
operation.cause.status_url: تمت مطابقتها من رابط الحالة لدى الخدمة الخلفية.
operation.cause.statement: تمت مطابقتها من كشف حساب المزوّد.
operation.cause.application: أبلغ التطبيق عن نتيجتها عبر API.

audit.operation_settled: تسوية عملية
audit.operation_released: فك حجز عملية
audit.operation_corrected: تصحيح تكلفة عملية
audit.operation_disputed: استجابة عملية تخالف تسويتها
audit.detail.answer_cost: التكلفة في الاستجابة
audit.detail.operation_id: العملية
audit.detail.operation_estimate: المبلغ المحجوز
audit.detail.operation_cost: التكلفة
audit.detail.old_operation_cost: التكلفة السابقة
audit.detail.resolved_by: المصدر
audit.detail.resolved_by.by_hand: يدويًا
audit.detail.resolved_by.status_url: رابط الحالة
audit.detail.resolved_by.statement: كشف حساب المزوّد

error.operation_not_found: "لا توجد لهذه الجهة عملية بالمعرّف {{.Operation}}. يُرجى التحقق من المعرّف والجهة. مدة حفظ العملية بعد انتهائها بالأيام: {{.Days}}."
error.operation_settled: سبقت تسوية العملية {{.Operation}} بمبلغ {{.Cost}}. لتغيير تكلفتها، يُرجى تصحيحها.
error.operation_released: سبق فك حجز العملية {{.Operation}}. إن تبيّن أن لها تكلفة، فيُرجى تصحيح تكلفتها.
error.operation_open: لم تنتهِ العملية {{.Operation}}، فلا تكلفة لها تُصحَّح. يُرجى تسويتها أو فك حجزها.
error.operation_unpaid: العملية {{.Operation}} ليست مدفوعة، فيجب أن يكون مبلغها 0.
error.operation_amount: يجب أن يكون المبلغ من 0 إلى {{.Max}}.
error.operation_state: يجب أن تكون الحالة reserved أو settled أو released أو uncertain، أو أن تُترك فارغة.
error.operation_cursor: هذا المؤشر ليس من هذه القائمة. يُرجى البدء من الصفحة الأولى.
