advice.title: التوصيات
advice.lead: ما تكشفه الطلبات المسجّلة عن الحدود والباقات.
advice.tab.limits: الحدود المقترحة
advice.tab.refusals: نسب الرفض
advice.tab.upgrades: المرشحون للترقية
advice.tab.quotas: مدة كفاية الحصص
advice.plan: الباقة
advice.no_plan: بلا باقة
advice.draft_note: ضعف المئين 95 للطلب المرصود في الفئة {{.Class}}.
error.advice_no_suggestion: لا يوجد تغيير مقترح لهذه الفئة في هذه الباقة؛ فحدّها مناسب، أو طلباتها قليلة. يُرجى مراجعة الحدود المقترحة من جديد.

advice.limits.lead: ضعف المئين 95 لحجم الطلب في آخر 24 ساعة، لكل جهة. لا يتغير شيء قبل نشر المسودة.
advice.limits.none: لا يمكن اقتراح حد بعد
advice.limits.none_help: يحتاج الاقتراح إلى ساعة من الطلبات، من 3 جهات في باقة واحدة وفئة واحدة، مجموع نشاطها 100 دقيقة.
advice.limits.subject: الفئة والباقة
advice.limits.present: الحد الحالي
advice.limits.suggested: الحد المقترح
advice.limits.refused_now: "رُفض {{.Share}} من الطلبات لتجاوز المعدل."
advice.limits.still: من سيبقى مرفوضًا
advice.limits.nobody: لا أحد
advice.limits.still_count: "الجهات: {{.Refused}} من {{.Tenants}}"
advice.limits.still_share: "{{.Tenant}}: {{.Share}} من طلباتها"
advice.limits.maybe: "جهات قد تُرفض إن وصلت طلبات الدقيقة معًا: {{.Tenants}}"
advice.limits.draft: "إنشاء\u00a0مسودة"
advice.limits.waiting: بيانات غير كافية ({{.Rows}})
advice.limits.lacking: المطلوب
advice.limits.how: طريقة حساب الاقتراح
advice.limits.how_demand: حجم الطلب هو مجموع أوزان طلبات الجهة، المقبولة والمرفوضة لتجاوز المعدل، في كل دقيقة استخدمت فيها الفئة. وإذا كانت فترة الحد أطول من دقيقة قيس على تلك الفترة.
advice.limits.how_p95: ذروة كل جهة هي المئين 95 لدقائق نشاطها. والرقم الذي يُضاعف هو المئين 95 لهذه الذروات، ولا يكون أعلاها أبدًا، فلا تحدده جهة واحدة.
advice.limits.how_left_out: تُستبعد الجهات الموقوفة، والتي لها معدل خاص، والتي تُغرق الخدمة بالطلبات. والإغراق هو تجاوز عشرة أضعاف وسيط الجهات مع رفض معظم الطلبات.
advice.limits.how_others: تُحسب النتائج هنا لهذا المعدل وحده. وتضيف مراجعة المسودة معدل الباقة الشامل لكل الفئات.
advice.verdict.raise: رفع
advice.verdict.lower: خفض
advice.verdict.set: حد جديد
advice.verdict.harsh: لا يُنصح به
advice.verdict.fits: مناسب كما هو
advice.limit.basis: "المئين 95 لحجم الطلب: {{.Demand}}. الجهات المحتسبة: {{.Tenants}}."
advice.limit.harsh: تأتي الطلبات في دفقات، فيرفض هذا الحد {{.Share}} أخرى منها.
advice.limit.too_long: فترة الحد أطول من الساعات الأربع والعشرين التي تُقرأ.
advice.limit.needs_tenants: "الجهات النشطة: {{.Has}}، والمطلوب {{.Needs}}."
advice.limit.needs_minutes: "دقائق النشاط: {{.Has}}، والمطلوب {{.Needs}}."
advice.limit.needs_span: "أقل مدة يجب أن تغطيها الطلبات: {{.Needs}}."
advice.limit.sampled: وهي عيّنة من أصل {{.Active}}.
advice.limit.floods: "المستبعدة بسبب الإغراق: {{.Floods}}."
advice.limit.inherited: يسري هذا المعدل أيضًا على الباقات التي ليس لها معدل خاص في هذه الفئة.

advice.refusals.all: نسبة الرفض
advice.refusals.of: "{{.Refused}} من {{.Requests}}"
advice.party.customer: حدود العميل
advice.party.capacity: سعة خدمتنا
advice.party.request: طلبات غير صالحة
advice.party.customer_help: المعدل أو العمليات المتزامنة أو الحصة أو الميزانية.
advice.party.capacity_help: حمل زائد أو انقطاع أو ميزانية مشتركة.
advice.party.request_help: بيانات الاعتماد أو الصيغة أو الحجم أو إيقاف الجهة.
advice.refusals.tenants: حسب الجهة
advice.refusals.routes: حسب المسار
advice.refusals.routes_lead: "تُحصى طلبات المسارات بالساعة، وتُحفظ نحو ثلاثة أيام. الفترة التي تغطيها هذه الأرقام: {{.When}}."
advice.refusals.route: المسار
advice.refusals.no_route: لم يطابق أي مسار
advice.refusals.unsplit: "أقدم من أن تُصنَّف حسب السبب: {{.Refused}}"
advice.refusals.none: لم يُرفض أي طلب في هذه الفترة
advice.refusals.none_help: يمكن اختيار فترة أطول للاطلاع على ما قبلها.
advice.refusals.no_routes: لا يوجد رفض مسجّل لأي مسار في هذه الفترة.

advice.upgrades.lead: عملاء يبلغون معدل باقتهم أو حصتها أو ميزانيتها مرارًا، أو هم في طريقهم إلى ذلك. ولا تكفي دفقة واحدة.
advice.upgrades.why: السبب
advice.upgrades.covering: الباقة التي تكفيها
advice.upgrades.no_covering: لا توجد. يمكن منحها استثناءً أو إنشاء باقة أكبر.
advice.upgrades.none: لم تضق باقة بأي عميل
advice.upgrades.none_help: يظهر العميل هنا إذا بلغ أحد حدود باقته في 3 من آخر 7 أيام، أو كان استخدامه المنتظم في طريقه إلى استنفاد الحصة أو الميزانية.
advice.upgrades.partial: قد يوجد مرشحون آخرون غير المعروضين. يأتي أولًا الأكثر أسبابًا ثم الأكثر تعرضًا للرفض.
advice.reason.rate: بلغت حد المعدل في الفئة {{.Class}} ({{.Rate}}) في {{.Days}} من آخر 7 أيام.
advice.reason.rate_across: بلغت حد المعدل في باقتها ({{.Rate}}) في {{.Days}} من آخر 7 أيام.
advice.reason.daily_quota: استنفدت حصتها ({{.Quota}}) في {{.Days}} من آخر 7 أيام.
advice.reason.quota: استنفدت حصتها ({{.Quota}}) في اليوم {{.Days}} من فترة الفوترة.
advice.reason.quota_ahead: يُتوقع أن يبلغ استخدامها {{.Units}} بنهاية فترة الفوترة، وحصتها {{.Quota}}.
advice.reason.budget: بلغت حد ميزانيتها ({{.Budget}}) في {{.Days}} من آخر 7 أيام.
advice.reason.budget_ahead: يُتوقع أن يبلغ إنفاقها {{.Spend}} بنهاية فترة الفوترة، وميزانيتها {{.Budget}}.

advice.quotas.lead: الحصص الشهرية في آخر ثلاثة أشهر ميلادية، واليومية في آخر 7 أيام. لا يُحتسب إلا العملاء الذين لهم استخدام.
advice.quotas.median: وسيط مدة النفاد
advice.quotas.tenants: جهات نفدت حصتها
advice.quotas.exhausted: فترات نفدت حصتها
advice.quotas.lasted: انتهت قبل النفاد
advice.quotas.open: ما زالت جارية
advice.quotas.note: يُحسب الوسيط من كل الفترات، ومنها التي لم تنفد حصتها. وتُحتسب الفترة الجارية بقدر ما مضى منها. وفي الحصة اليومية يُعد كل يوم فترة.
advice.quotas.none: لا توجد باقة لها حصة
advice.quotas.none_help: عند تعيين حصة لإحدى الباقات في السياسة، تعرض هذه الصفحة مدة كفايتها.
advice.quotas.partial: قُرئت أول {{.Read}} فترة فقط من كل شهر، بترتيب معرّفات الجهات.
advice.quota.by_day: بحلول اليوم {{.Day}} من الفترة
advice.quota.by_time: بحلول الساعة {{.Time}} من اليوم
advice.quota.lasts: لا يوجد، فمعظم الفترات تنتهي قبل النفاد
advice.quota.too_early: لم يتضح بعد، فكثير من الفترات ما زال جاريًا
advice.quota.unused: لا استخدام بعد
