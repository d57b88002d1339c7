refusal.request_id: معرّف الطلب، لذكره عند التواصل مع الدعم
refusal.code: الرمز

refusal.rate_limited.title: تم تجاوز حد معدل الطلبات
refusal.rate_limited.detail_tenant: استنفد حسابكم الرصيد المتاح لهذا النوع من الطلبات.
refusal.rate_limited.detail_plan: استنفد حسابكم رصيد الطلبات المتاح في باقته.
refusal.rate_limited.detail_user: استنفد هذا المستخدم رصيد الطلبات المتاح له.
refusal.rate_limited.detail_key: استنفد مفتاح API هذا رصيد الطلبات المتاح له.
refusal.rate_limited.detail_ip: وردت من عنوان شبكتكم طلبات أكثر من المسموح به.
refusal.rate_limited.detail_zero: ليس لديكم رصيد لهذا النوع من الطلبات، ولن يتغير ذلك بالانتظار.
refusal.concurrency_limited.title: تم بلوغ حد العمليات المتزامنة
refusal.concurrency_limited.detail_tenant: بلغ حسابكم الحد الأقصى للطلبات الجارية. يُرجى إعادة المحاولة بعد اكتمال أحدها.
refusal.concurrency_limited.detail_user: بلغ هذا المستخدم الحد الأقصى للطلبات الجارية. يُرجى إعادة المحاولة بعد اكتمال أحدها.
refusal.concurrency_limited.detail_key: بلغ مفتاح API هذا الحد الأقصى للطلبات الجارية. يُرجى إعادة المحاولة بعد اكتمال أحدها.
refusal.concurrency_limited.detail_ip: بلغ عنوان شبكتكم الحد الأقصى للطلبات الجارية. يُرجى إعادة المحاولة بعد اكتمال أحدها.
refusal.concurrency_limited.detail_zero: هذا النوع من الطلبات غير متاح لكم، ولن يتغير ذلك بالانتظار.
refusal.capacity_exhausted.title: الخدمة مشغولة مؤقتًا
refusal.capacity_exhausted.detail: لا تتسع الخدمة لهذا الطلب الآن، ولم يُحتسب من رصيدكم.
refusal.admission_unavailable.title: الخدمة غير متاحة مؤقتًا
refusal.admission_unavailable.detail: يمنعنا عطل لدينا من قبول هذا الطلب الآن، ولم يُحتسب من رصيدكم.
refusal.unauthenticated.title: تلزم بيانات اعتماد صالحة
refusal.unauthenticated.detail: يُرجى إرسال مفتاح API أو رمز صالح بصيغة Bearer في ترويسة Authorization، أو مفتاح في ترويسة X-API-Key، أو تسجيل الدخول من جديد.
refusal.tenant_mismatch.title: بيانات الاعتماد تخص حسابًا آخر
refusal.tenant_mismatch.detail: يُرجى إرسال بيانات اعتماد حساب واحد فقط، وإرسال مفتاح الاختبار وحده. وإن كانت تخص عدة حسابات، فيُرجى تحديد أحدها في ترويسة Falaj-Tenant.
refusal.tenant_suspended.title: هذا الحساب موقوف
refusal.tenant_suspended.detail: يُرجى التواصل مع الدعم لإعادة تفعيله.
refusal.bad_request.title: تعذّر قبول الطلب
refusal.bad_request.detail: يُرجى إرسال مسار سليم بلا مقاطع نقطية، ومفتاح API واحد، واستبدال واحد على الأكثر لطريقة الطلب يرد في أوله، ومحتوى مكتمل.
refusal.bad_request.detail_contents: تتعذر قراءة محتوى الطلب أو استعلامه قراءة واحدة. يُرجى إرسال JSON أو بيانات نموذج أو GraphQL بصيغة سليمة مكتملة وترميز شائع، مع ذكر كل قيمة مرة واحدة.
refusal.upstream_failed.title: لم تستجب الخدمة
refusal.upstream_failed.detail: تعذّر الوصول إلى الخدمة أو انقطع ردها. قبل تكرار أي تعديل، يُرجى التحقق من أنه لم يُنفَّذ.
refusal.upstream_timeout.title: تأخر رد الخدمة
refusal.upstream_timeout.detail: لم ترد الخدمة خلال المهلة، وقد يكون العمل جاريًا. قبل تكرار أي تعديل، يُرجى التحقق من أنه لم يُنفَّذ.
refusal.rate_limited.detail_field: وردت لهذا الرقم أو هذه القيمة طلبات أكثر من المسموح به.
refusal.rate_limited.detail_test: استنفدت مفاتيح الاختبار في حسابكم رصيدها. وهو منخفض عمدًا لتجربة إعادة المحاولة، ومستقل عن رصيدكم الفعلي.
refusal.concurrency_limited.detail_field: ما زال طلب لهذا الرقم أو هذه القيمة جاريًا. يُرجى إعادة المحاولة بعد اكتماله.
refusal.body_too_large.title: الطلب أكبر من المسموح به
refusal.body_too_large.detail_body: "يُرجى إرسال محتوى أصغر. الحد الأقصى بالبايت، ولو بعد فك الضغط، هو {{.Most}}."
refusal.bounds_exceeded.title: تم تجاوز حدود محتوى الطلب
refusal.bounds_exceeded.detail_records: "يُرجى توزيع السجلات على عدة طلبات. الحد الأقصى في الطلب الواحد هو {{.Most}}."
refusal.bounds_exceeded.detail_files: "يُرجى إرسال ملفات أقل. الحد الأقصى في الطلب الواحد هو {{.Most}}."
refusal.bounds_exceeded.detail_file_size: "يُرجى إرسال ملفات أصغر. الحد الأقصى لكل ملف بالبايت هو {{.Most}}."
refusal.bounds_exceeded.detail_page_size: "يُرجى طلب صفحة أصغر، بعدد صحيح. الحد الأقصى هو {{.Most}}."
refusal.bounds_exceeded.detail_depth: "يُرجى تقليل تداخل الاستعلام. أقصى عمق هو {{.Most}}."
refusal.bounds_exceeded.detail_complexity: "يُرجى طلب حقول أقل أو صفحات أصغر. أقصى تعقيد هو {{.Most}}."
refusal.response_too_large.title: الرد أكبر من المسموح به
refusal.response_too_large.detail: كان رد الخدمة أكبر مما يُسمح بإرساله. يُرجى طلب قدر أقل في المرة الواحدة. وقبل تكرار أي تعديل، يُرجى التحقق من أنه لم يُنفَّذ.

refusal.retry_seconds:
  zero: يمكن إعادة المحاولة الآن.
  one: يُرجى إعادة المحاولة بعد ثانية واحدة.
  two: يُرجى إعادة المحاولة بعد ثانيتين.
  few: يُرجى إعادة المحاولة بعد {{.Count}} ثوانٍ.
  many: يُرجى إعادة المحاولة بعد {{.Count}} ثانية.
  other: يُرجى إعادة المحاولة بعد {{.Count}} ثانية.
refusal.retry_minutes:
  zero: يمكن إعادة المحاولة الآن.
  one: يُرجى إعادة المحاولة بعد دقيقة واحدة.
  two: يُرجى إعادة المحاولة بعد دقيقتين.
  few: يُرجى إعادة المحاولة بعد {{.Count}} دقائق.
  many: يُرجى إعادة المحاولة بعد {{.Count}} دقيقة.
  other: يُرجى إعادة المحاولة بعد {{.Count}} دقيقة.
refusal.retry_hours:
  zero: يمكن إعادة المحاولة الآن.
  one: يُرجى إعادة المحاولة بعد ساعة واحدة.
  two: يُرجى إعادة المحاولة بعد ساعتين.
  few: يُرجى إعادة المحاولة بعد {{.Count}} ساعات.
  many: يُرجى إعادة المحاولة بعد {{.Count}} ساعة.
  other: يُرجى إعادة المحاولة بعد {{.Count}} ساعة.
refusal.retry_days:
  zero: يمكن إعادة المحاولة الآن.
  one: يُرجى إعادة المحاولة بعد يوم واحد.
  two: يُرجى إعادة المحاولة بعد يومين.
  few: يُرجى إعادة المحاولة بعد {{.Count}} أيام.
  many: يُرجى إعادة المحاولة بعد {{.Count}} يومًا.
  other: يُرجى إعادة المحاولة بعد {{.Count}} يوم.

refusal.quota_exhausted.title: نفدت الحصة
refusal.quota_exhausted.detail: استنفد حسابكم كل الطلبات التي تشملها باقته في هذه الفترة.
refusal.budget_exhausted.title: نفدت الميزانية
refusal.budget_exhausted.detail: الميزانية المتبقية لحسابكم في هذه الفترة لا تكفي لتنفيذ هذه العملية. لم يُخصم أي مبلغ، وما زالت العمليات المجانية متاحة.
refusal.capacity_exhausted.detail_budget: بلغت الخدمة حد إنفاقها على هذا النوع من العمليات، ولم يُخصم منكم أي مبلغ.
refusal.test_key_refused.title: لا ينفّذ مفتاح الاختبار هذه العملية
refusal.test_key_refused.detail: هذه العملية مدفوعة، فيلزمها مفتاح فعلي.
refusal.model_not_priced.title: هذا النموذج غير متاح
refusal.model_not_priced.detail: يُرجى تحديد أحد النماذج التي تتيحها الخدمة في الحقل model من محتوى JSON.
refusal.bad_request.detail_key: يُرجى إرسال ترويسة Idempotency-Key واحدة، طولها من 1 إلى 255 من محارف ASCII المطبوعة.
refusal.idempotency_key_required.title: يلزم مفتاح منع التكرار
refusal.idempotency_key_required.detail: يُرجى إرسال ترويسة Idempotency-Key بقيمة عشوائية جديدة لكل عملية، وبالقيمة نفسها عند إعادة المحاولة.
refusal.idempotency_key_reused.title: مفتاح منع التكرار هذا يخص طلبًا آخر
refusal.idempotency_key_reused.detail: يجب أن تطابق إعادة المحاولة الطلب الأول في طريقته ومساره واستعلامه ومحتواه. يُرجى استخدام مفتاح جديد للعملية الجديدة.
refusal.operation_in_progress.title: ما زالت العملية جارية
refusal.operation_in_progress.detail: لم يكتمل طلب سابق بمفتاح منع التكرار نفسه. يُرجى إعادة إرسال هذا الطلب كما هو بعد قليل.
refusal.operation_uncertain.title: العملية غير مؤكدة النتيجة
refusal.operation_uncertain.detail: ربما نُفّذ طلب سابق بمفتاح منع التكرار نفسه، فلن يُرسل مجددًا. يبقى أي مبلغ محجوزًا حتى تتم المطابقة. يُرجى عدم تكراره بمفتاح جديد.
refusal.operation_completed.title: انتهت العملية من قبل
refusal.operation_completed.detail: انتهى طلب سابق بمفتاح منع التكرار نفسه، ورده غير متاح. لن يُرسل مجددًا.
refusal.asked_too_often.title: استعلامات كثيرة عن حسابكم
refusal.asked_too_often.detail: تجاوز حسابكم عدد الاستعلامات المسموح به عن الحدود أو الاستخدام أو العمليات. ولا تتأثر طلباتكم الأخرى بذلك.
refusal.operation_not_found.title: لا توجد عملية بهذا المعرّف
refusal.operation_not_found.detail: ليس لحسابكم عملية بهذا المعرّف. وقد يكون الطلب نُفّذ مع ذلك إن كان مساره لا يعتدّ بمفاتيح منع التكرار.
